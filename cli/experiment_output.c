#include "cli/experiment_output.h"

#include "cli/print.h"
#include "core/score/measures.h"

#include <math.h>

const char *protocol_name(enum protocol protocol)
{
    return protocol == PROTOCOL_RANDOM ? "random" : "video-vs-video";
}

static void print_accuracies(const struct experiment *experiment)
{
    const struct experiment_plan *plan = &experiment->plan;
    printf("%-8s  %7s  %8s  %9s  %6s  %6s\n", "Recipe", "Labels", "Right", "Deviation", "gamma",
           "C");
    for (int recipe = 0; recipe < plan->recipe_count; recipe++) {
        for (int fraction = 0; fraction < plan->fractions.count; fraction++) {
            struct average average = experiment_average(experiment, recipe, fraction, NULL, 0);
            char deviation[16] = "-";
            if (!isnan(average.deviation))
                snprintf(deviation, sizeof deviation, "%.2f", 100 * average.deviation);
            printf("%-8s  %6g%%  %7.2f%%  %9s  %6g  %6g\n", plan->recipes[recipe].name,
                   100 * plan->fractions.values[fraction], 100 * average.accuracy, deviation,
                   average.gamma, average.cost);
        }
    }
}

static void print_gamma_sweep(const struct experiment *experiment, int recipe)
{
    const struct experiment_plan *plan = &experiment->plan;
    printf("\n%s by gamma:\n%7s", plan->recipes[recipe].name, "Labels");
    for (int gamma = 0; gamma < plan->gammas.count; gamma++)
        printf("%8g", plan->gammas.values[gamma]);
    for (int fraction = 0; fraction < plan->fractions.count; fraction++) {
        struct average average = experiment_average(experiment, recipe, fraction, NULL, 0);
        printf("\n%6g%%", 100 * plan->fractions.values[fraction]);
        for (int gamma = 0; gamma < plan->gammas.count; gamma++)
            printf("%8s", share_figure(average.by_gamma[gamma]).text);
    }
    putchar('\n');
}

void experiment_print(const struct experiment *experiment)
{
    const struct experiment_plan *plan = &experiment->plan;
    printf("Protocol %s: %d frames, %d rooms, ", protocol_name(plan->protocol),
           experiment->frame_count, experiment->room_count);
    if (plan->protocol == PROTOCOL_VIDEO_VS_VIDEO)
        printf("%d pairs of tours, ", experiment->pair_count);
    printf("%d repeat%s\n\n", plan->repeats, plan->repeats == 1 ? "" : "s");
    print_accuracies(experiment);
    for (int recipe = 0; recipe < plan->recipe_count; recipe++)
        if (experiment_sweeps_gamma(plan, recipe))
            print_gamma_sweep(experiment, recipe);
    if (plan->protocol == PROTOCOL_RANDOM)
        puts("\nOn a video, a random split flatters: test frames lie between training frames.");
}

static json_t *numbers_json(const double *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_figure(values[i]));
    return array;
}

static json_t *trials_json(const struct experiment *experiment, const char *const *tour_names,
                           int recipe, int fraction)
{
    json_t *trials = json_array();
    for (int pair = 0; pair < experiment->pair_count; pair++) {
        struct tour_pair tours = experiment->pairs[pair];
        for (int repeat = 0; repeat < experiment->plan.repeats; repeat++) {
            const struct trial *trial =
                experiment_trial(experiment, recipe, fraction, pair, repeat);
            json_array_append_new(
                trials, json_pack("{s:o, s:o, s:i, s:f, s:f, s:f}", "train",
                                  json_text(tours.train < 0 ? NULL : tour_names[tours.train]),
                                  "test", json_text(tours.test < 0 ? NULL : tour_names[tours.test]),
                                  "repeat", repeat, "accuracy", (double)trial->accuracy, "gamma",
                                  trial->gamma, "cost", trial->cost));
        }
    }
    return trials;
}

static json_t *result_json(const struct experiment *experiment, const char *const *tour_names,
                           int recipe, int fraction)
{
    const struct experiment_plan *plan = &experiment->plan;
    struct average average = experiment_average(experiment, recipe, fraction, NULL, 0);
    json_t *by_gamma = experiment_sweeps_gamma(plan, recipe)
                           ? numbers_json(average.by_gamma, plan->gammas.count)
                           : json_null();
    return json_pack("{s:s, s:f, s:f, s:o, s:f, s:f, s:o, s:o}", "recipe",
                     plan->recipes[recipe].name, "fraction", plan->fractions.values[fraction],
                     "accuracy", average.accuracy, "deviation", json_figure(average.deviation),
                     "gamma", average.gamma, "cost", average.cost, "by_gamma", by_gamma, "trials",
                     trials_json(experiment, tour_names, recipe, fraction));
}

void experiment_print_json(const struct experiment *experiment, const char *const *tour_names)
{
    const struct experiment_plan *plan = &experiment->plan;
    json_t *results = json_array();
    for (int recipe = 0; recipe < plan->recipe_count; recipe++)
        for (int fraction = 0; fraction < plan->fractions.count; fraction++)
            json_array_append_new(results, result_json(experiment, tour_names, recipe, fraction));
    print_json(stdout,
               json_pack("{s:s, s:i, s:i, s:i, s:I, s:o, s:o, s:o}", "protocol",
                         protocol_name(plan->protocol), "frames", experiment->frame_count, "rooms",
                         experiment->room_count, "repeats", plan->repeats, "seed",
                         (json_int_t)plan->seed, "gammas",
                         numbers_json(plan->gammas.values, plan->gammas.count), "costs",
                         numbers_json(plan->costs.values, plan->costs.count), "results", results));
}
