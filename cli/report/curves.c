/* An experiment's page: the curves of the first paper's figures 3 and 4, and their numbers. */
#include "cli/experiment_output.h"
#include "cli/report/chart.h"
#include "cli/report/page.h"
#include "core/score/measures.h"

#include <math.h>

static void chart_by_labels(FILE *out, const struct experiment *experiment, const char *title,
                            const int *pairs, int pair_count)
{
    const struct experiment_plan *plan = &experiment->plan;
    struct chart_point points[MAX_RECIPES][MAX_GRID_POINTS];
    struct chart_series series[MAX_RECIPES];
    for (int recipe = 0; recipe < plan->recipe_count; recipe++) {
        for (int i = 0; i < plan->fractions.count; i++) {
            struct average average = experiment_average(experiment, recipe, i, pairs, pair_count);
            points[recipe][i] = (struct chart_point){plan->fractions.values[i], average.accuracy,
                                                     fmax(average.deviation, 0)};
        }
        series[recipe] = (struct chart_series){"", points[recipe], plan->fractions.count, true};
        snprintf(series[recipe].name, sizeof series->name, "%s", plan->recipes[recipe].name);
    }
    chart_write(out, &(struct chart){title, "Frames labelled", "Test frames right", SCALE_LOG_SHARE,
                                     series, plan->recipe_count});
}

static void chart_by_gamma(FILE *out, const struct experiment *experiment, int recipe)
{
    const struct experiment_plan *plan = &experiment->plan;
    struct chart_point points[MAX_GRID_POINTS][MAX_GRID_POINTS];
    struct chart_series series[MAX_GRID_POINTS];
    for (int fraction = 0; fraction < plan->fractions.count; fraction++) {
        struct average average = experiment_average(experiment, recipe, fraction, NULL, 0);
        for (int i = 0; i < plan->gammas.count; i++)
            points[fraction][i] =
                (struct chart_point){plan->gammas.values[i], average.by_gamma[i], 0};
        series[fraction] = (struct chart_series){"", points[fraction], plan->gammas.count, true};
        snprintf(series[fraction].name, sizeof series->name, "%g%%",
                 100 * plan->fractions.values[fraction]);
    }
    char title[80];
    snprintf(title, sizeof title, "%s: the strength of invariance, by frames labelled",
             plan->recipes[recipe].name);
    chart_write(out, &(struct chart){title, "&gamma;", "Test frames right", SCALE_STEPS, series,
                                     plan->fractions.count});
}

static void write_charts(FILE *out, const struct experiment *experiment, const int *ranked_pairs)
{
    html_section(out, "curves", "Accuracy",
                 "&gamma; and C are chosen on validation frames. A band is one standard deviation "
                 "between repeats.");
    fputs("<div class='panels'>", out);
    int half = experiment->pair_count / 2;
    if (half) {
        chart_by_labels(out, experiment, "The easier half of the pairs", ranked_pairs, half);
        chart_by_labels(out, experiment, "The harder half", ranked_pairs + half, half);
    }
    chart_by_labels(out, experiment, half ? "All pairs" : "By recipe", NULL, 0);
    for (int recipe = 0; recipe < experiment->plan.recipe_count; recipe++)
        if (experiment_sweeps_gamma(&experiment->plan, recipe))
            chart_by_gamma(out, experiment, recipe);
    fputs("</div></section>\n", out);
}

static void write_table(FILE *out, const struct experiment *experiment)
{
    const struct experiment_plan *plan = &experiment->plan;
    html_section(out, "table", "Figures", "The mean share of test frames right.");
    fputs("<div class='scroll'><table><thead><tr><th>Frames labelled", out);
    for (int fraction = 0; fraction < plan->fractions.count; fraction++)
        fprintf(out, "<th>%g%%", 100 * plan->fractions.values[fraction]);
    fputs("<tbody>", out);
    for (int recipe = 0; recipe < plan->recipe_count; recipe++) {
        fprintf(out, "\n<tr><th>%s", plan->recipes[recipe].name);
        for (int i = 0; i < plan->fractions.count; i++)
            fprintf(out, "<td>%s",
                    share_figure(experiment_average(experiment, recipe, i, NULL, 0).accuracy).text);
    }
    fputs("</table></div></section>\n", out);
}

static void write_pairs(FILE *out, const struct experiment *experiment,
                        const char *const *tour_names, const int *ranked_pairs)
{
    const struct experiment_plan *plan = &experiment->plan;
    int most = plan->fractions.count - 1;
    html_section(out, "pairs", "Pairs of tours", "With the most labels. The easier half is first.");
    fputs("<div class='scroll'><table><thead><tr><th>Trained on<th class='text'>Tested on", out);
    for (int recipe = 0; recipe < plan->recipe_count; recipe++)
        fprintf(out, "<th>%s", plan->recipes[recipe].name);
    fputs("<tbody>", out);
    for (const int *pair = ranked_pairs; pair < ranked_pairs + experiment->pair_count; pair++) {
        fputs("\n<tr><th>", out);
        html_path(out, tour_names[experiment->pairs[*pair].train]);
        fputs("<td class='text'>", out);
        html_path(out, tour_names[experiment->pairs[*pair].test]);
        for (int i = 0; i < plan->recipe_count; i++)
            fprintf(out, "<td>%s",
                    share_figure(experiment_average(experiment, i, most, pair, 1).accuracy).text);
    }
    fputs("</table></div></section>\n", out);
}

bool experiment_write_curves(const struct experiment *experiment, const char *const *tour_names,
                             const char *path, struct error *error)
{
    const struct experiment_plan *plan = &experiment->plan;
    int ranked_pairs[MAX_EXPERIMENT_TOURS * MAX_EXPERIMENT_TOURS];
    experiment_rank_pairs(experiment, ranked_pairs);
    struct page page;
    if (!page_begin(&page, "roomd experiment", error))
        return false;
    fprintf(page.out, "<p>Protocol %s on %d frames of %d rooms. Repeats: %d, from seed %llu.</p>\n",
            protocol_name(plan->protocol), experiment->frame_count, experiment->room_count,
            plan->repeats, (unsigned long long)plan->seed);
    if (plan->protocol == PROTOCOL_RANDOM)
        fputs("<p class='note'>On a video, a random split flatters: test frames lie between "
              "training frames. To learn how a robot will do, use video-vs-video.</p>\n",
              page.out);
    write_charts(page.out, experiment, ranked_pairs);
    write_table(page.out, experiment);
    if (plan->protocol == PROTOCOL_VIDEO_VS_VIDEO)
        write_pairs(page.out, experiment, tour_names, ranked_pairs);
    bool ok = page_save(&page, path, error);
    page_free(&page);
    return ok;
}
