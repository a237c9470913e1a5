/* The evaluation report: its headline, its table of measures, the hints, and the order of parts. */
#include "cli/report/chart.h"
#include "cli/report/sections.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum outcome outcome_of(const struct evaluation *evaluation, int frame)
{
    const struct verdict *verdict = &evaluation->verdicts[frame];
    if (verdict->truth == NO_ROOM)
        return OUTCOME_UNJUDGED;
    if (verdict->room == NO_ROOM)
        return verdict->truth < evaluation->model->room_count ? OUTCOME_WITHHELD : OUTCOME_RIGHT;
    return verdict->room == verdict->truth ? OUTCOME_RIGHT : OUTCOME_WRONG;
}

void write_room(FILE *out, const struct evaluation *evaluation, int room)
{
    fprintf(out, "<bdi><i class='r%d'></i>", room);
    html_text(out, evaluation->rooms[room].name);
    fputs("</bdi>", out);
}

/* Hues a golden angle apart, in three shades, keep rooms of neighbouring numbers distinct. */
static void write_room_colours(FILE *out, int room_count)
{
    static const int lightness[] = {68, 79, 60};
    fputs("<style>", out);
    for (int room = 0; room < room_count; room++)
        fprintf(out, ".r%d{--c:hsl(%.0f,56%%,%d%%)}", room, fmod(200 + 137.508 * room, 360),
                lightness[room % COUNT_OF(lightness)]);
    fputs("</style>\n", out);
}

static void write_tile(FILE *out, const char *label, struct figure figure)
{
    fprintf(out, "<div><strong>%s</strong>%s</div>", figure.text, label);
}

static void write_headline(FILE *out, const struct findings *findings)
{
    static const enum measure shown[] = {BEST_RIGHT,         ROOM_NAMED,           RIGHT_WHEN_NAMED,
                                         NULL_WHEN_UNTAUGHT, NULL_WHEN_UNLABELLED, LOCATED,
                                         LOCATED_WITHIN_1M};
    const struct evaluation *evaluation = findings->evaluation;
    const struct measures *mean = &evaluation->mean;
    fputs("<p>", out);
    html_path(out, findings->model_path);
    fprintf(out, " (model %s, recipe ", evaluation->model->id);
    html_text(out, evaluation->model->recipe.name);
    fprintf(out, ", %d rooms) on %d frames of %d tour%s at %g frames a second.</p>\n",
            evaluation->model->room_count, mean->frames, evaluation->recording_count,
            evaluation->recording_count == 1 ? "" : "s", findings->fps);
    if (mean->trained_on)
        fprintf(out,
                "<p class='note' id='trained-on'>The model was trained on %d of these %d frames, "
                "so the figures flatter it. Judge it on another drive.</p>\n",
                mean->trained_on, mean->frames);
    fputs("<div class='tiles'>", out);
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        if (!isnan(mean->values[shown[i]]))
            write_tile(out, measure_specs[shown[i]].label, share_figure(mean->values[shown[i]]));
    if (findings->hints && findings->hints->hints)
        write_tile(out, "Hints right", share_figure(findings->hints->precision));
    if (findings->hints && findings->hints->revisits)
        write_tile(out, "Revisits hinted", share_figure(findings->hints->recall));
    fputs("</div>\n", out);
}

static void write_measures(FILE *out, const struct findings *findings)
{
    const struct evaluation *evaluation = findings->evaluation;
    const struct measures *tours = evaluation->measures, *mean = &evaluation->mean;
    int count = evaluation->recording_count;
    html_section(out, "measures", "Measures",
                 "The <em>raw</em> label judges a frame alone, and the <em>best</em> room uses the "
                 "past too. The daemon names that room unless the view is unknown or blind.");
    fputs("<div class='scroll'><table><thead><tr><th>", out);
    for (int i = 0; i < count; i++) {
        fputs("<th>", out);
        html_path(out, findings->tour_names[i]);
    }
    fprintf(out, "%s<tbody>\n<tr><th>Frames", count > 1 ? "<th>Mean" : "");
    for (int i = 0; i < count; i++)
        fprintf(out, "<td>%d", tours[i].frames);
    if (count > 1)
        fprintf(out, "<td class='mean'>%d", mean->frames);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (isnan(mean->values[measure]))
            continue;
        fprintf(out, "\n<tr><th>%s", measure_specs[measure].label);
        for (int i = 0; i < count; i++)
            fprintf(out, "<td>%s", measure_figure(measure, tours[i].values[measure]).text);
        if (count > 1)
            fprintf(out, "<td class='mean'>%s",
                    measure_figure(measure, mean->values[measure]).text);
    }
    fputs("</table></div></section>\n", out);
}

static bool write_hint_curve(FILE *out, const struct findings *findings, struct error *error)
{
    const struct hint_score *hints = findings->hints;
    struct chart_point *points = allocate(hints->point_count, sizeof *points, error);
    if (!points)
        return false;
    for (int i = 0; i < hints->point_count; i++)
        points[i] = (struct chart_point){hints->curve[i].recall, hints->curve[i].precision, 0};
    struct chart_series series[] = {
        {"At every threshold", points, hints->point_count, false},
        {"", &(struct chart_point){hints->recall, hints->precision, 0}, 1, true},
    };
    snprintf(series[1].name, sizeof series[1].name, "As published, from a score of %g",
             findings->min_hint_score);
    chart_write(out, &(struct chart){NULL, "Recall", "Precision", SCALE_SHARE, series, 2});
    free(points);
    return true;
}

static bool write_hints(FILE *out, const struct findings *findings, struct error *error)
{
    const struct hint_score *hints = findings->hints;
    if (!hints)
        return true;
    html_section(out, "hints", "Loop-closure hints",
                 findings->pairs_path
                     ? "The tours as one stream. A hint is right if the pair list has it."
                     : "The tours as one stream. A hint is right within 2 m and 45&deg;.");
    fputs("<div class='panels'>", out);
    if (hints->point_count && hints->revisits && !write_hint_curve(out, findings, error))
        return false;
    fprintf(out,
            "<div><table><tbody><tr><th>Hints<td>%d<tr><th>Right<td>%d<tr><th>Precision<td>%s"
            "<tr><th>Frames that revisit a place<td>%d<tr><th>With a right hint<td>%d"
            "<tr><th>Recall<td>%s",
            hints->hints, hints->right, share_figure(hints->precision).text, hints->revisits,
            hints->recalled, share_figure(hints->recall).text);
    if (!isnan(hints->median_metres))
        fprintf(out, "<tr><th>Median distance to the match<td>%.2f m", hints->median_metres);
    fputs("</table></div></div></section>\n", out);
    return true;
}

bool findings_write_report(const struct findings *findings, const char *path, struct error *error)
{
    const struct evaluation *evaluation = findings->evaluation;
    struct page page;
    if (!page_begin(&page, "roomd evaluation", error))
        return false;
    write_room_colours(page.out, evaluation->room_count);
    write_headline(page.out, findings);
    write_advice(page.out, evaluation);
    write_measures(page.out, findings);
    write_room_table(page.out, evaluation);
    write_confusion(page.out, evaluation);
    write_timelines(page.out, findings);
    bool ok = write_maps(page.out, evaluation, error) &&
              write_mistakes(page.out, evaluation, error) &&
              write_hints(page.out, findings, error) && page_save(&page, path, error);
    page_free(&page);
    return ok;
}
