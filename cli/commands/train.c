/* roomctl train: from tours, or from what was taught, to a model. */
#include "cli/command.h"
#include "cli/floor_plan/floor_plan.h"
#include "cli/print.h"
#include "cli/summary.h"
#include "cli/tour_options.h"
#include "cli/train/train_taught.h"
#include "cli/train/training.h"

#include <string.h>

#define DEFAULT_OUTPUT "roomd.model"

static void print_recipes(void)
{
    puts("\nRecipes:");
    const char *name, *help;
    for (int i = 0; recipe_listed(i, &name, &help); i++)
        print_help_entry(name, help);

    puts("\nKeys for --set, with their values in the default recipe:");
    struct recipe recipe;
    struct recipe_setting setting;
    struct error error;
    bool ok = recipe_named(&recipe, "default", &error);
    for (int i = 0; ok && recipe_describe(&recipe, i, &setting); i++) {
        char assignment[160];
        snprintf(assignment, sizeof assignment, "%s=%s", setting.key, setting.value);
        print_help_entry(assignment, setting.help);
    }
}

static void print_result(const struct model *model, const char *path, bool json)
{
    if (json) {
        json_t *result = trained_json(model);
        json_object_set_new(result, "path", json_text(path));
        print_json(stdout, result);
        return;
    }
    summary_print(model_summary(model));
    show_written(model, path);
}

static int train_to_file(struct operands tours, const struct train_request *request)
{
    const char *path = request->output;
    struct error error;
    struct model *model = train_tours(tours.items, tours.count, request, &error);
    bool ok = model && model_save(model, path, &error);
    if (ok)
        print_result(model, path, request->json);
    model_free(model);
    return ok ? EXIT_DONE : command_failed(&error);
}

static bool sets_key(const struct recipe_options *options, const char *start)
{
    for (int i = 0; i < options->settings.count; i++)
        if (!strncmp(options->settings.items[i], start, strlen(start)))
            return true;
    return false;
}

static int run(int argc, char **argv)
{
    struct train_request request = {.training.label_fraction = 1};
    struct recipe_options recipe_options = {0};
    struct taught_options taught = {0};
    const char *recipe = "default";
    long seed = DEFAULT_SEED;
    const struct option_spec options[] = {
        {"output", "MODEL", "the file to write (default " DEFAULT_OUTPUT ")", 'o',
         .text = &request.output},
        ROOMS_OPTION_SPEC(&request.rooms),
        {"recipe", "NAME", "one of the recipes below (default: default)", .text = &recipe},
        RECIPE_OPTION_SPECS(&recipe_options),
        {"label-fraction", "F", "keep the labels of only this random share of each room's frames",
         .number = &request.training.label_fraction, .minimum = MIN_LABEL_FRACTION, .maximum = 1},
        SEED_OPTION_SPEC(&seed),
        FPS_OPTION_SPEC(&request.fps),
        JSON_OPTION_SPEC(&request.json),
        TAUGHT_OPTION_SPECS(&taught),
        {0},
    };
    const struct usage usage = {
        "roomctl train",
        "[TOUR...]",
        "Learns the rooms of the tours, and reports its accuracy on held-out stretches.\n"
        "A tour is a CSV file with the columns path and room, a folder with a subfolder\n"
        "of images or videos for each room, or sim. An earlier model survives a failure.\n\n"
        "With no tours, it learns all that 'roomctl teach' recorded, installs the model\n"
        "and has the daemon reload it.",
        0,
        ANY_NUMBER_OF_OPERANDS,
        options};
    struct operands tours;
    int status = options_parse(&usage, argc, argv, &tours);
    if (status == EXIT_DONE)
        print_recipes();
    if (status != OPTIONS_PROCEED)
        return status;

    struct error error;
    request.training.seed = seed;
    if (!recipe_from_options(&request.training.recipe, recipe, &recipe_options, &error))
        return usage_error(usage.command, "%s", error.message);
    taught.has_mount = recipe_options.mount || sets_key(&recipe_options, "mount=");
    taught.has_crop = recipe_options.crop || sets_key(&recipe_options, "crop=");
    if (tours.count && !request.output)
        request.output = DEFAULT_OUTPUT;
    if (request.output && !(output_check(request.output, tours, &error) &&
                            model_check_replaceable(request.output, &error)))
        return command_failed(&error);
    return tours.count ? train_to_file(tours, &request) : train_taught(request, &taught);
}

const struct command train_command = {COMMANDS_MODELS, "Learn rooms from tours, or as taught", run};
