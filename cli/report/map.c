/* The report's two maps: the rooms, and where the published room was wrong. Frames are gathered
 * into the cells of a grid, so that the file does not grow with the tours. */
#include "cli/report/sections.h"

#include "cli/print.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { GRID = 110, CELL_PIXELS = 4, MARGIN = 24, MAP_WIDTH = GRID * CELL_PIXELS };
enum { MAX_NAMED_ROOMS = 40, NAME_COLUMNS = 14, LABEL_HEIGHT = 13 };
/* A cell is drawn as wrong, or as withheld, from this share of its frames. */
static const double NOTABLE_SHARE = 1.0 / 3;

struct cell {
    int x, y; /* in pixels, of its last frame */
    int frames, outcomes[OUTCOME_UNJUDGED + 1];
    int room, lead; /* the majority's room, by Boyer and Moore's vote */
};

struct label {
    int x, y, width;
};

struct map {
    double left, top, metres_per_cell;
    int rows, columns;
    struct cell cells[GRID * GRID];
    struct label labels[MAX_NAMED_ROOMS];
    int label_count;
};

static bool fit_to_poses(struct map *map, const struct tour *tour)
{
    double left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    for (const struct frame *at = tour->frames; at < tour->frames + tour->frame_count; at++) {
        if (at->has_pose) {
            left = fmin(left, at->pose.x);
            right = fmax(right, at->pose.x);
            bottom = fmin(bottom, at->pose.y);
            top = fmax(top, at->pose.y);
        }
    }
    double extent = fmax(right - left, top - bottom);
    if (!isfinite(extent))
        return false;
    map->left = left;
    map->top = top;
    map->metres_per_cell = fmax(extent, 1) / (GRID - 1);
    map->rows = 1 + (int)((top - bottom) / map->metres_per_cell);
    map->columns = 1 + (int)((right - left) / map->metres_per_cell);
    return true;
}

static void gather(struct map *map, const struct evaluation *evaluation)
{
    for (int i = 0; i < evaluation->tour->frame_count; i++) {
        const struct frame *frame = &evaluation->tour->frames[i];
        if (!frame->has_pose)
            continue;
        int y = (int)((map->top - frame->pose.y) / map->metres_per_cell * CELL_PIXELS);
        int x = (int)((frame->pose.x - map->left) / map->metres_per_cell * CELL_PIXELS);
        struct cell *cell = &map->cells[y / CELL_PIXELS * GRID + x / CELL_PIXELS];
        cell->x = x + (GRID - map->columns) * CELL_PIXELS / 2;
        cell->y = y;
        cell->frames++;
        cell->outcomes[outcome_of(evaluation, i)]++;
        if (!cell->lead)
            cell->room = evaluation->verdicts[i].truth;
        cell->lead += cell->room == evaluation->verdicts[i].truth ? 1 : -1;
    }
}

static int cell_room(const struct cell *cell)
{
    return cell->room;
}

static int cell_outcome(const struct cell *cell)
{
    if (cell->outcomes[OUTCOME_WRONG] >= NOTABLE_SHARE * cell->frames)
        return OUTCOME_WRONG;
    if (cell->outcomes[OUTCOME_WITHHELD] >= NOTABLE_SHARE * cell->frames)
        return OUTCOME_WITHHELD;
    return cell->outcomes[OUTCOME_RIGHT] ? OUTCOME_RIGHT : OUTCOME_UNJUDGED;
}

static void write_dots(FILE *out, const struct map *map, const char *colour,
                       int (*kind_of)(const struct cell *), int kind)
{
    fprintf(out, "<path class='stroke dots %s' d='", colour);
    for (int i = 0; i < GRID * GRID; i++)
        if (map->cells[i].frames && kind_of(&map->cells[i]) == kind)
            fprintf(out, "M%d %dh0", map->cells[i].x, map->cells[i].y);
    fputs("'/>\n", out);
}

static bool is_free(const struct map *map, struct label label)
{
    for (const struct label *other = map->labels; other < map->labels + map->label_count; other++)
        if (abs(other->y - label.y) < LABEL_HEIGHT &&
            2 * abs(other->x - label.x) < other->width + label.width)
            return false;
    return true;
}

/* On the room's own cell that is nearest to its centre and clear of other names, if there is one.
 */
static void write_name(FILE *out, struct map *map, int room, const char *name)
{
    const struct cell *end = map->cells + COUNT_OF(map->cells);
    double x = 0, y = 0, count = 0, nearest = INFINITY;
    for (const struct cell *cell = map->cells; cell < end; cell++) {
        if (cell->frames && cell->room == room) {
            x += cell->x;
            y += cell->y;
            count++;
        }
    }
    int width = (int)(MIN(text_columns(name), NAME_COLUMNS) * LETTER_WIDTH);
    int inset = width / 2 - MARGIN;
    struct label chosen = {0};
    for (const struct cell *cell = map->cells; cell < end; cell++) {
        if (!cell->frames || cell->room != room)
            continue;
        struct label label = {CLAMP(cell->x, inset, MAP_WIDTH - inset), cell->y, width};
        double distance = hypot(cell->x - x / count, cell->y - y / count);
        if (distance < nearest && is_free(map, label)) {
            nearest = distance;
            chosen = label;
        }
    }
    if (isinf(nearest))
        return;
    map->labels[map->label_count++] = chosen;
    fprintf(out, "<text class='middle ink halo' x='%d' y='%d' font-size='11'>", chosen.x,
            chosen.y + 4);
    html_short_text(out, name, NAME_COLUMNS);
    fputs("</text>", out);
}

static void open_map(FILE *out, const struct map *map, const char *title)
{
    double quarter = map->metres_per_cell * GRID / 4, metres = pow(10, floor(log10(quarter)));
    metres *= quarter >= 5 * metres ? 5 : 1;
    int bottom = map->rows * CELL_PIXELS + 18;
    double length = metres / map->metres_per_cell * CELL_PIXELS;
    fprintf(out,
            "<figure><h3>%s</h3><svg role='img' aria-label='%s' viewBox='%d %d %d %d'>"
            "<path class='stroke none' d='M0 %dh%.1f'/><text x='%.1f' y='%d'>%g m</text>\n",
            title, title, -MARGIN, -MARGIN / 2, MAP_WIDTH + 2 * MARGIN, bottom + MARGIN, bottom,
            length, length + 6, bottom + 4, metres);
}

static void write_room_map(FILE *out, struct map *map, const struct evaluation *evaluation)
{
    open_map(out, map, "True rooms");
    write_dots(out, map, "none", cell_room, NO_ROOM);
    for (int room = 0; room < evaluation->room_count; room++) {
        char colour[16];
        snprintf(colour, sizeof colour, "r%d", room);
        write_dots(out, map, colour, cell_room, room);
    }
    if (evaluation->room_count <= MAX_NAMED_ROOMS)
        for (int room = 0; room < evaluation->room_count; room++)
            write_name(out, map, room, evaluation->rooms[room].name);
    fputs("</svg></figure>", out);
}

static void write_outcome_map(FILE *out, const struct map *map)
{
    open_map(out, map, "Published rooms");
    write_dots(out, map, "none", cell_outcome, OUTCOME_UNJUDGED);
    write_dots(out, map, "right", cell_outcome, OUTCOME_RIGHT);
    write_dots(out, map, "withheld", cell_outcome, OUTCOME_WITHHELD);
    write_dots(out, map, "wrong", cell_outcome, OUTCOME_WRONG);
    fputs("</svg><div class='legend'>", out);
    html_key(out, "right", "Right");
    html_key(out, "withheld", "No room named");
    html_key(out, "wrong", "Wrong");
    html_key(out, "none", "Unlabelled");
    fputs("</div></figure>", out);
}

bool write_maps(FILE *out, const struct evaluation *evaluation, struct error *error)
{
    struct map *map = allocate(1, sizeof *map, error);
    if (!map)
        return false;
    if (fit_to_poses(map, evaluation->tour)) {
        gather(map, evaluation);
        html_section(out, "map", "Map",
                     "From the tours' poses. A place is marked wrong if a third of its frames "
                     "were. Marks only at the borders of rooms are rarely worth mending.");
        fputs("<div class='panels'>", out);
        write_room_map(out, map, evaluation);
        write_outcome_map(out, map);
        fputs("</div></section>\n", out);
    }
    free(map);
    return true;
}
