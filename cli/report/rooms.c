/* The report's accuracy by room, and its advice on what to teach. */
#include "cli/report/sections.h"

#include "core/base/limits.h"

#include <stdlib.h>

enum { ROWS_UNFOLDED = 20, ADVICE_SHOWN = 8 };
/* A room needs teaching when it is right, or named, on fewer of its frames than this. */
static const double ENOUGH_RIGHT = 0.8, ENOUGH_NAMED = 0.7;

struct ranking {
    int rooms[2 * MAX_ROOMS], count;
};

static double accuracy(const struct room_tally *room)
{
    return share_of(room->best_right, room->frames);
}

static int compare_accuracy(const void *first, const void *second, void *tallies)
{
    const struct room_tally *rooms = tallies;
    int one = *(const int *)first, other = *(const int *)second;
    double gap = accuracy(&rooms[one]) - accuracy(&rooms[other]);
    return gap == 0 ? one - other : (gap > 0) - (gap < 0);
}

/* Those of the first `room_count` rooms that the tours visit. */
static struct ranking worst_first(const struct evaluation *evaluation, int room_count)
{
    struct ranking ranking = {.count = 0};
    for (int room = 0; room < room_count; room++)
        if (evaluation->rooms[room].frames)
            ranking.rooms[ranking.count++] = room;
    qsort_r(ranking.rooms, ranking.count, sizeof(int), compare_accuracy, evaluation->rooms);
    return ranking;
}

static bool needs_teaching(const struct room_tally *room)
{
    return accuracy(room) < ENOUGH_RIGHT || room->named < ENOUGH_NAMED * room->frames;
}

static void advise_on_taught_room(FILE *out, const struct evaluation *evaluation, int index)
{
    const struct room_tally *room = &evaluation->rooms[index];
    int wrong = room->frames - room->best_right, unnamed = room->frames - room->named;
    if (2 * room->blind > unnamed && room->blind >= wrong / 2) {
        fputs("Many of its views are dark or blank: check the light and the camera.", out);
    } else if (accuracy(room) < ENOUGH_RIGHT && 2 * room->confused > wrong) {
        fputs("Teach it and ", out);
        write_room(out, evaluation, room->confused_with);
        fputs(" again, with one border between them: they are confused.", out);
    } else {
        fputs("Teach it from more places and directions.", out);
    }
    fprintf(out, "<small>Right on %s of its frames and named on %s; taught from %d.</small>",
            share_figure(accuracy(room)).text,
            share_figure(share_of(room->named, room->frames)).text,
            evaluation->model->rooms[index].labelled_frames);
}

void write_advice(FILE *out, const struct evaluation *evaluation)
{
    struct ranking ranking = worst_first(evaluation, evaluation->room_count);
    if (!ranking.count)
        return;
    int advised = 0, unvisited = evaluation->room_count - ranking.count;
    fputs("<section id='advice'><h2>Rooms that need more teaching</h2><ul>\n", out);
    for (int i = 0; i < ranking.count; i++) {
        int room = ranking.rooms[i];
        if (!needs_teaching(&evaluation->rooms[room]) || ++advised > ADVICE_SHOWN)
            continue;
        fputs("<li><strong>", out);
        write_room(out, evaluation, room);
        fputs("</strong><div>", out);
        if (room < evaluation->model->room_count)
            advise_on_taught_room(out, evaluation, room);
        else
            fprintf(out, "It was never taught.<small>These tours spend %d frames there.</small>",
                    evaluation->rooms[room].frames);
        fputs("</div>\n", out);
    }
    if (advised > ADVICE_SHOWN)
        fprintf(out, "<li>And %d more.\n", advised - ADVICE_SHOWN);
    if (!advised)
        fprintf(out, "<li>None: each is right on at least %g%% of its frames and named on %g%%.\n",
                100 * ENOUGH_RIGHT, 100 * ENOUGH_NAMED);
    if (unvisited)
        fprintf(out, "<li>These tours say nothing of %d of the taught rooms.\n", unvisited);
    fputs("</ul></section>\n", out);
}

static void write_room_rows(FILE *out, const struct evaluation *evaluation, const int *rooms,
                            int count)
{
    fputs("<table><thead><tr><th>Room<th>Frames taught<th>Frames here"
          "<th>Raw right<th>Best room right<th>Named<th class='text'>Most often taken for<tbody>\n",
          out);
    for (int i = 0; i < count; i++) {
        const struct room_tally *room = &evaluation->rooms[rooms[i]];
        fputs("<tr><th>", out);
        write_room(out, evaluation, rooms[i]);
        fprintf(out,
                "<td>%d<td>%d<td>%s<td><span class='bar'><span%s style='width:%.0f%%'></span>"
                "</span><span>%s</span><td>%s<td class='text'>",
                evaluation->model->rooms[rooms[i]].labelled_frames, room->frames,
                share_figure(share_of(room->raw_right, room->frames)).text,
                accuracy(room) < ENOUGH_RIGHT ? " class='poor'" : "", 100 * accuracy(room),
                share_figure(accuracy(room)).text,
                share_figure(share_of(room->named, room->frames)).text);
        if (room->confused) {
            write_room(out, evaluation, room->confused_with);
            fprintf(out, " (%s)", share_figure(share_of(room->confused, room->frames)).text);
        }
        fputc('\n', out);
    }
    fputs("</table>", out);
}

void write_room_table(FILE *out, const struct evaluation *evaluation)
{
    struct ranking ranking = worst_first(evaluation, evaluation->model->room_count);
    if (!ranking.count)
        return;
    html_section(out, "rooms", "Accuracy by room", "Over all the tours, worst first.");
    int unfolded = ranking.count > ROWS_UNFOLDED * 3 / 2 ? ROWS_UNFOLDED : ranking.count;
    write_room_rows(out, evaluation, ranking.rooms, unfolded);
    if (unfolded < ranking.count) {
        fprintf(out, "<details><summary>%d better rooms</summary>", ranking.count - unfolded);
        write_room_rows(out, evaluation, ranking.rooms + unfolded, ranking.count - unfolded);
        fputs("</details>", out);
    }
    fputs("</section>\n", out);
}
