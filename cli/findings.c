/* What `roomctl eval` found, for a terminal and as JSON. */
#include "cli/findings.h"

#include "cli/print.h"
#include "core/base/numbers.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { LABEL_COLUMNS = 28, FIGURE_COLUMNS = 8, TOURS_ACROSS = 5, LONGEST_HEADING = 12 };

struct heading {
    char text[NAME_MAX + 1];
    bool is_number;
};

static struct heading end_of_path(const char *path)
{
    const char *end = path + strlen(path), *start;
    while (end > path && end[-1] == '/')
        end--;
    for (start = end; start > path && start[-1] != '/';)
        start--;
    struct heading heading = {0};
    snprintf(heading.text, sizeof heading.text, "%.*s", (int)(end - start), start);
    return heading;
}

/* The end of the path; or the tour's number, if that is long or another's too. */
static struct heading heading_of(const struct findings *findings, int tour)
{
    struct heading heading = end_of_path(findings->tour_names[tour]);
    heading.is_number = !*heading.text || text_columns(heading.text) > LONGEST_HEADING;
    for (int i = 0; !heading.is_number && i < findings->evaluation->recording_count; i++)
        heading.is_number =
            i != tour && !strcmp(heading.text, end_of_path(findings->tour_names[i]).text);
    if (heading.is_number)
        snprintf(heading.text, sizeof heading.text, "Tour %d", tour + 1);
    return heading;
}

static void explain_headings(const struct findings *findings)
{
    for (int tour = 0, explained = 0; tour < findings->evaluation->recording_count; tour++) {
        struct heading heading = heading_of(findings, tour);
        if (!heading.is_number)
            continue;
        printf("%s%s is ", explained++ ? "" : "\n", heading.text);
        print_text(stdout, findings->tour_names[tour]);
        putchar('\n');
    }
}

/* The column after the last tour's is the mean. */
static void print_measure_columns(const struct findings *findings, int first, int end)
{
    const struct evaluation *evaluation = findings->evaluation;
    const struct measures *columns[TOURS_ACROSS];
    int widths[TOURS_ACROSS], count = end - first;
    printf("%*s", LABEL_COLUMNS, "");
    for (int i = 0; i < count; i++) {
        bool is_mean = first + i == evaluation->recording_count;
        struct heading heading =
            is_mean ? (struct heading){.text = "Mean"} : heading_of(findings, first + i);
        columns[i] = is_mean ? &evaluation->mean : &evaluation->measures[first + i];
        widths[i] = 2 + MAX(text_columns(heading.text), FIGURE_COLUMNS);
        print_padded(heading.text, widths[i]);
    }
    printf("\n%-*s", LABEL_COLUMNS, "Frames");
    for (int i = 0; i < count; i++)
        printf("%*d", widths[i], columns[i]->frames);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (isnan(evaluation->mean.values[measure]))
            continue;
        printf("\n%-*s", LABEL_COLUMNS, measure_specs[measure].label);
        for (int i = 0; i < count; i++)
            printf("%*s", widths[i], measure_figure(measure, columns[i]->values[measure]).text);
    }
    putchar('\n');
}

static void print_rooms(const struct evaluation *evaluation)
{
    int name_columns = text_columns("Room");
    for (int i = 0; i < evaluation->room_count; i++)
        name_columns = MAX(name_columns, text_columns(evaluation->rooms[i].name));
    printf("\n%-*s  Frames     Raw    Best   Named  Most often taken for\n", name_columns, "Room");
    for (int i = 0; i < evaluation->room_count; i++) {
        const struct room_tally *room = &evaluation->rooms[i];
        bool taught = i < evaluation->model->room_count;
        print_padded(room->name, -name_columns);
        printf("%8d%8s%8s%8s", room->frames,
               share_figure(taught ? share_of(room->raw_right, room->frames) : NAN).text,
               share_figure(taught ? share_of(room->best_right, room->frames) : NAN).text,
               share_figure(share_of(room->named, room->frames)).text);
        if (room->confused) {
            fputs("  ", stdout);
            print_text(stdout, evaluation->rooms[room->confused_with].name);
            printf(" (%s)", share_figure(share_of(room->confused, room->frames)).text);
        }
        puts(taught ? "" : "  [not taught]");
    }
}

static void print_hints(const struct findings *findings)
{
    const struct hint_score *hints = findings->hints;
    printf("\nHints, against the %s:\n", findings->pairs_path ? "pair list" : "poses");
    printf("  Precision %7s  (%d of %d hints are right)\n", share_figure(hints->precision).text,
           hints->right, hints->hints);
    printf("  Recall    %7s  (%d of %d revisits have a right hint)\n",
           share_figure(hints->recall).text, hints->recalled, hints->revisits);
}

void findings_print(const struct findings *findings)
{
    const struct evaluation *evaluation = findings->evaluation;
    const struct measures *mean = &evaluation->mean;
    int columns = evaluation->recording_count + (evaluation->recording_count > 1);
    for (int first = 0; first < columns; first += TOURS_ACROSS) {
        fputs(first ? "\n" : "", stdout);
        print_measure_columns(findings, first, MIN(first + TOURS_ACROSS, columns));
    }
    explain_headings(findings);
    if (mean->taught || mean->untaught)
        print_rooms(evaluation);
    if (findings->hints)
        print_hints(findings);
    if (mean->trained_on)
        printf("\nThe model was trained on %d of these %d frames, so the figures flatter it.\n"
               "Judge it on another drive.\n",
               mean->trained_on, mean->frames);
}

static json_t *measures_json(const struct measures *measures, json_t *object)
{
    json_object_update_new(object, json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i}", "frames",
                                             measures->frames, "taught", measures->taught,
                                             "untaught", measures->untaught, "unlabelled",
                                             measures->unlabelled, "posed", measures->posed,
                                             "trained_on", measures->trained_on, "true_changes",
                                             measures->true_changes, "changes", measures->changes));
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        json_object_set_new(object, measure_specs[measure].key,
                            json_figure(measures->values[measure]));
    return object;
}

static json_t *room_json(const struct evaluation *evaluation, int index)
{
    const struct room_tally *room = &evaluation->rooms[index];
    int taught = evaluation->model->room_count, judged = index < taught ? room->frames : 0;
    json_t *taken_for = json_object();
    for (int best = 0; best < taught; best++)
        if (evaluation->confusion[index * taught + best])
            json_object_set_new(taken_for, evaluation->rooms[best].name,
                                json_integer(evaluation->confusion[index * taught + best]));
    return json_pack("{s:o, s:b, s:i, s:o, s:o, s:o, s:o}", "name", json_text(room->name), "taught",
                     index < taught, "frames", room->frames, "raw_right",
                     json_figure(share_of(room->raw_right, judged)), "best_right",
                     json_figure(share_of(room->best_right, judged)), "named",
                     json_figure(share_of(room->named, room->frames)), "taken_for", taken_for);
}

static json_t *hints_json(const struct findings *findings)
{
    const struct hint_score *hints = findings->hints;
    if (!hints)
        return json_null();
    return json_pack("{s:s, s:f, s:i, s:i, s:i, s:i, s:o, s:o, s:o, s:o}", "truth",
                     findings->pairs_path ? "pairs" : "poses", "min_score",
                     findings->min_hint_score, "hints", hints->hints, "right", hints->right,
                     "revisits", hints->revisits, "recalled", hints->recalled, "precision",
                     json_figure(hints->precision), "recall", json_figure(hints->recall),
                     "within_2m", json_figure(hints->within_2m), "median_metres",
                     json_figure(hints->median_metres));
}

void findings_print_json(const struct findings *findings)
{
    const struct evaluation *evaluation = findings->evaluation;
    json_t *tours = json_array(), *rooms = json_array();
    for (int i = 0; i < evaluation->recording_count; i++)
        json_array_append_new(
            tours, measures_json(&evaluation->measures[i],
                                 json_pack("{s:o}", "tour", json_text(findings->tour_names[i]))));
    for (int i = 0; i < evaluation->room_count; i++)
        json_array_append_new(rooms, room_json(evaluation, i));
    print_json(stdout, json_pack("{s:s, s:f, s:o, s:o, s:o, s:o}", "model", evaluation->model->id,
                                 "fps", findings->fps, "tours", tours, "mean",
                                 measures_json(&evaluation->mean, json_object()), "rooms", rooms,
                                 "hints", hints_json(findings)));
}
