/* roomctl experiment: the papers' protocols on any tours. */
#include "cli/command.h"
#include "cli/experiment_output.h"
#include "cli/progress_meter.h"
#include "cli/tour_options.h"
#include "core/base/numbers.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_RECIPES "bovw,sph,paper"
#define DEFAULT_FRACTIONS "0.01,0.02,0.05,0.1,0.2,0.5"
#define DEFAULT_GAMMAS "0,0.1,0.5,0.9,0.99,0.999"
#define DEFAULT_COSTS "1,10,100,1000"

struct request {
    const char *recipes, *fractions, *gammas, *costs, *report_path;
    struct recipe_options recipe_options;
    long repeats, seed;
    double fps;
    bool json;
};

struct item {
    char text[64];
};

/* Takes the next item off a list with commas. The list is NULL after its last. */
static struct item next_item(const char **list)
{
    struct item item;
    *list += strspn(*list, " ");
    int length = (int)strcspn(*list, ",");
    snprintf(item.text, sizeof item.text, "%.*s", length, *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return item;
}

static bool parse_grid(struct grid *grid, const char *option, const char *list, double minimum,
                       double maximum, struct error *error)
{
    for (grid->count = 0; list; grid->count++) {
        if (grid->count == MAX_GRID_POINTS)
            return fail(error, "--%s takes at most %d numbers", option, MAX_GRID_POINTS);
        struct item item = next_item(&list);
        double *value = &grid->values[grid->count];
        if (!number_parse(item.text, value) || *value < minimum || *value > maximum)
            return fail(error, "--%s takes numbers from %g to %g between commas, not '%s'", option,
                        minimum, maximum, item.text);
        if (grid->count && *value <= value[-1])
            return fail(error, "--%s takes its numbers in rising order", option);
    }
    return true;
}

/* As with gamma, a C that is set is not searched for. */
static const char *costs_to_try(const struct request *request)
{
    const struct option_list *settings = &request->recipe_options.settings;
    for (int i = settings->count - 1; !request->costs && i >= 0; i--)
        if (!strncasecmp(settings->items[i], "c=", 2))
            return settings->items[i] + 2;
    return request->costs ? request->costs : DEFAULT_COSTS;
}

static bool make_plan(struct experiment_plan *plan, const char *protocol,
                      const struct request *request, struct error *error)
{
    *plan = (struct experiment_plan){.repeats = (int)request->repeats, .seed = request->seed};
    plan->protocol = strcmp(protocol, protocol_name(PROTOCOL_RANDOM)) ? PROTOCOL_VIDEO_VS_VIDEO
                                                                      : PROTOCOL_RANDOM;
    if (strcmp(protocol, protocol_name(plan->protocol)) != 0)
        return fail(error, "the protocol is random or video-vs-video, not '%s'", protocol);
    for (const char *list = request->recipes; list;) {
        if (plan->recipe_count == MAX_RECIPES)
            return fail(error, "--recipes takes at most %d names", MAX_RECIPES);
        if (!recipe_from_options(&plan->recipes[plan->recipe_count++], next_item(&list).text,
                                 &request->recipe_options, error))
            return false;
    }
    return parse_grid(&plan->fractions, "fractions", request->fractions, MIN_LABEL_FRACTION, 1,
                      error) &&
           parse_grid(&plan->gammas, "gammas", request->gammas, 0, 0.9999, error) &&
           parse_grid(&plan->costs, "costs", costs_to_try(request), 1e-4, 1e5, error);
}

static bool conduct(const struct experiment_plan *plan, struct operands tours,
                    const struct request *request, struct error *error)
{
    if (request->report_path && !report_check(request->report_path, tours, error))
        return false;
    struct tour *tour = tours_open(tours.items, tours.count, request->fps, error);
    if (!tour)
        return false;
    tour_set_camera(tour, &plan->recipes[0].camera);
    struct progress_meter meter;
    struct progress progress = progress_meter_start(&meter, request->json);
    struct experiment *experiment =
        experiment_run(plan, tour, tours.items, tours.count, &progress, error);
    progress_meter_stop(&meter);
    tour_free(tour);
    if (!experiment)
        return false;
    if (request->json)
        experiment_print_json(experiment, tours.items);
    else
        experiment_print(experiment);
    bool ok = !request->report_path ||
              experiment_write_curves(experiment, tours.items, request->report_path, error);
    experiment_free(experiment);
    return ok;
}

static int run(int argc, char **argv)
{
    struct request request = {DEFAULT_RECIPES, DEFAULT_FRACTIONS,    DEFAULT_GAMMAS,
                              .repeats = 3,    .seed = DEFAULT_SEED, .fps = DEFAULT_FPS};
    const struct option_spec options[] = {
        {"recipes", "LIST", "the recipes to compare (default " DEFAULT_RECIPES ")",
         .text = &request.recipes},
        {"fractions", "LIST", "the shares of frames to label (default " DEFAULT_FRACTIONS ")",
         .text = &request.fractions},
        {"gammas", "LIST", "the strengths of invariance to try (default " DEFAULT_GAMMAS ")",
         .text = &request.gammas},
        {"costs", "LIST", "the values of the SVM's C to try (default " DEFAULT_COSTS ")",
         .text = &request.costs},
        {"repeats", "N", "draws of the labels (default 3)", .integer = &request.repeats,
         .minimum = 1, .maximum = 1000},
        RECIPE_OPTION_SPECS(&request.recipe_options),
        SEED_OPTION_SPEC(&request.seed),
        FPS_OPTION_SPEC(&request.fps),
        {"report", "FILE.html", "also draw the curves", .text = &request.report_path},
        JSON_OPTION_SPEC(&request.json),
        {0},
    };
    const struct usage usage = {
        "roomctl experiment",
        "random|video-vs-video TOUR...",
        "Measures accuracy against the share of labelled frames, as the paper on\n"
        "invariant spatial pyramids does. Gamma and C are chosen on validation frames.\n\n"
        "random draws training, validation and test frames from all the tours together.\n"
        "video-vs-video trains and validates on each tour, and tests on every other.",
        2,
        ANY_NUMBER_OF_OPERANDS,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;

    struct error error;
    struct experiment_plan plan;
    struct operands tours = {operands.items + 1, operands.count - 1};
    if (!make_plan(&plan, operands.items[0], &request, &error) ||
        !experiment_check(&plan, tours.count, &error))
        return usage_error(usage.command, "%s", error.message);
    return conduct(&plan, tours, &request, &error) ? EXIT_DONE : command_failed(&error);
}

const struct command experiment_command = {COMMANDS_MODELS,
                                           "Rerun the papers' experiments on tours", run};
