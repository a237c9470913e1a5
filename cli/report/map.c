/* The report's maps: the rooms, where the published room was wrong, and the published poses. Frames
 * are gathered into the cells of a grid, so that the file does not grow with the tours. */
#include "cli/report/sections.h"

#include "cli/print.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GRID = 110, CELL_PIXELS = 4, MARGIN = 24, MAP_WIDTH = GRID * CELL_PIXELS };
enum { MAPS_SHOWN = 16, NAME_COLUMNS = 16, LABEL_HEIGHT = 13 };
/* A cell is drawn as wrong, or as withheld, from this share of its frames. */
static const double NOTABLE_SHARE = 1.0 / 3;

struct pixel {
    int x, y;
};

struct cell {
    struct pixel at; /* of its last frame */
    int frames, outcomes[OUTCOME_UNJUDGED + 1];
    int room, lead; /* the majority's room, by Boyer and Moore's vote */
    int lost, right_poses, wrong_poses;
    struct pixel right_pose, wrong_pose; /* the last of each that was published here */
};

struct label {
    int x, y, width;
    const char *name;
};

struct map {
    const char *name;
    double left, top, metres_per_cell;
    int rows, columns;
    struct cell cells[GRID * GRID];
    struct label labels[2 * MAX_ROOMS];
    int label_count;
};

static bool is_on(const struct map *map, const struct frame *frame)
{
    return frame->has_pose && !strcmp(frame->map, map->name);
}

static bool fit_to_poses(struct map *map, const struct tour *tour)
{
    double left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    for (const struct frame *at = tour->frames; at < tour->frames + tour->frame_count; at++) {
        if (is_on(map, at)) {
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

/* The route is centred. What lies far outside the drawing is brought to its edge. */
static struct pixel pixel_of(const struct map *map, double x, double y)
{
    double scale = CELL_PIXELS / map->metres_per_cell;
    double across = (x - map->left) * scale + (GRID - map->columns) * CELL_PIXELS / 2.0;
    return (struct pixel){(int)CLAMP(across, -MARGIN, MAP_WIDTH + MARGIN),
                          (int)CLAMP((map->top - y) * scale, -MARGIN, MAP_WIDTH + MARGIN)};
}

static void gather_pose(const struct map *map, struct cell *cell, const struct pose_error *pose)
{
    if (!pose->located) {
        cell->lost++;
    } else if (pose->metres <= POSE_TOLERANCE_METRES) {
        cell->right_poses++;
        cell->right_pose = pixel_of(map, pose->x, pose->y);
    } else {
        cell->wrong_poses++;
        cell->wrong_pose = isinf(pose->metres) ? cell->at : pixel_of(map, pose->x, pose->y);
    }
}

static void gather(struct map *map, const struct evaluation *evaluation)
{
    for (int i = 0; i < evaluation->tour->frame_count; i++) {
        const struct frame *frame = &evaluation->tour->frames[i];
        if (!is_on(map, frame))
            continue;
        struct pixel at = pixel_of(map, frame->pose.x, frame->pose.y);
        struct cell *cell = &map->cells[at.y / CELL_PIXELS * GRID + at.x / CELL_PIXELS];
        cell->at = at;
        cell->frames++;
        cell->outcomes[outcome_of(evaluation, i)]++;
        if (!cell->lead)
            cell->room = evaluation->verdicts[i].truth;
        cell->lead += cell->room == evaluation->verdicts[i].truth ? 1 : -1;
        gather_pose(map, cell, &evaluation->verdicts[i].pose);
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

/* A single wrong pose matters, as a robot would act on it. */
static int cell_pose_outcome(const struct cell *cell)
{
    if (cell->wrong_poses)
        return OUTCOME_WRONG;
    return cell->lost >= NOTABLE_SHARE * cell->frames ? OUTCOME_WITHHELD : OUTCOME_RIGHT;
}

static void write_dots(FILE *out, const struct map *map, const char *colour,
                       int (*kind_of)(const struct cell *), int kind)
{
    fprintf(out, "<path class='stroke dots %s' d='", colour);
    for (int i = 0; i < GRID * GRID; i++)
        if (map->cells[i].frames && kind_of(&map->cells[i]) == kind)
            fprintf(out, "M%d %dh0", map->cells[i].at.x, map->cells[i].at.y);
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

/* On the room's own cell that is nearest to its centre and clear of other names, if any is. */
static void place_name(struct map *map, int room, const char *name)
{
    const struct cell *end = map->cells + COUNT_OF(map->cells);
    double x = 0, y = 0, count = 0, nearest = INFINITY;
    for (const struct cell *cell = map->cells; cell < end; cell++) {
        if (cell->frames && cell->room == room) {
            x += cell->at.x;
            y += cell->at.y;
            count++;
        }
    }
    int width = (int)(MIN(text_columns(name), NAME_COLUMNS) * LETTER_WIDTH);
    int inset = width / 2 - MARGIN;
    struct label chosen = {0};
    for (const struct cell *cell = map->cells; cell < end; cell++) {
        if (!cell->frames || cell->room != room)
            continue;
        struct label label = {CLAMP(cell->at.x, inset, MAP_WIDTH - inset), cell->at.y, width, name};
        double distance = hypot(cell->at.x - x / count, cell->at.y - y / count);
        if (distance < nearest && is_free(map, label)) {
            nearest = distance;
            chosen = label;
        }
    }
    if (isfinite(nearest))
        map->labels[map->label_count++] = chosen;
}

static void open_map(FILE *out, const struct map *map, const char *title)
{
    double quarter = map->metres_per_cell * GRID / 4, metres = pow(10, floor(log10(quarter)));
    metres *= quarter >= 5 * metres ? 5 : 1;
    int bottom = map->rows * CELL_PIXELS + 18;
    double length = metres / map->metres_per_cell * CELL_PIXELS;
    fprintf(out, "<figure><h3>%s%s", title, *map->name ? ": " : "");
    html_text(out, map->name);
    fprintf(out,
            "</h3><svg role='img' aria-label='%s' viewBox='%d %d %d %d'>"
            "<path class='stroke none' d='M0 %dh%.1f'/><text x='%.1f' y='%d'>%g m</text>\n",
            title, -MARGIN, -MARGIN / 2, MAP_WIDTH + 2 * MARGIN, bottom + MARGIN, bottom, length,
            length + 6, bottom + 4, metres);
}

/* Writes the rooms' names and a legend, which has a text for some outcomes. */
static void close_map(FILE *out, const struct map *map,
                      const char *const legend[OUTCOME_UNJUDGED + 1])
{
    static const char *const colours[] = {"right", "withheld", "wrong", "none"};
    for (const struct label *label = map->labels; label < map->labels + map->label_count; label++) {
        fprintf(out, "<text class='middle ink halo' x='%d' y='%d' font-size='11'>", label->x,
                label->y + 4);
        html_short_text(out, label->name, NAME_COLUMNS);
        fputs("</text>", out);
    }
    fputs("</svg><div class='legend'>", out);
    for (size_t outcome = 0; outcome < COUNT_OF(colours); outcome++)
        if (legend[outcome])
            html_key(out, colours[outcome], legend[outcome]);
    fputs("</div></figure>", out);
}

static void write_room_map(FILE *out, const struct map *map, int room_count)
{
    open_map(out, map, "True rooms");
    write_dots(out, map, "none", cell_room, NO_ROOM);
    for (int room = 0; room < room_count; room++) {
        char colour[16];
        snprintf(colour, sizeof colour, "r%d", room);
        write_dots(out, map, colour, cell_room, room);
    }
    close_map(out, map, (const char *[]){NULL, NULL, NULL, NULL});
}

static void write_outcome_map(FILE *out, const struct map *map)
{
    open_map(out, map, "Published rooms");
    write_dots(out, map, "none", cell_outcome, OUTCOME_UNJUDGED);
    write_dots(out, map, "right", cell_outcome, OUTCOME_RIGHT);
    write_dots(out, map, "withheld", cell_outcome, OUTCOME_WITHHELD);
    write_dots(out, map, "wrong", cell_outcome, OUTCOME_WRONG);
    close_map(out, map, (const char *[]){"Right", "No room named", "Wrong", "Unlabelled"});
}

static void write_pose_map(FILE *out, const struct map *map)
{
    const struct cell *end = map->cells + COUNT_OF(map->cells);
    open_map(out, map, "Published poses");
    write_dots(out, map, "none", cell_pose_outcome, OUTCOME_RIGHT);
    write_dots(out, map, "withheld", cell_pose_outcome, OUTCOME_WITHHELD);
    fputs("<path class='stroke right' d='", out);
    for (const struct cell *cell = map->cells; cell < end; cell++)
        if (cell->right_poses)
            fprintf(out, "M%d %dh0", cell->right_pose.x, cell->right_pose.y);
    fputs("'/>\n<path class='stroke thin wrong' d='", out);
    for (const struct cell *cell = map->cells; cell < end; cell++)
        if (cell->wrong_poses)
            fprintf(out, "M%d %dL%d %d", cell->at.x, cell->at.y, cell->wrong_pose.x,
                    cell->wrong_pose.y);
    fputs("'/>\n", out);
    write_dots(out, map, "wrong", cell_pose_outcome, OUTCOME_WRONG);
    close_map(out, map,
              (const char *[]){"A pose within 1 m", "Lost", "Further off, with a line to the pose",
                               "True route"});
}

static void write_panels(FILE *out, struct map *map, const struct evaluation *evaluation)
{
    gather(map, evaluation);
    for (int room = 0; room < evaluation->room_count; room++)
        place_name(map, room, evaluation->rooms[room].name);
    fputs("<div class='panels'>", out);
    write_room_map(out, map, evaluation->room_count);
    write_outcome_map(out, map);
    if (evaluation->mean.posed)
        write_pose_map(out, map);
    fputs("</div>\n", out);
}

/* The names of the maps that have poses, in the order of their first frames. Returns how many. */
static int list_maps(const struct tour *tour, const char **names, int limit)
{
    int count = 0;
    for (int i = 0; i < tour->frame_count && count < limit; i++) {
        int known = 0;
        while (known < count && strcmp(names[known], tour->frames[i].map) != 0)
            known++;
        if (known == count && tour->frames[i].has_pose)
            names[count++] = tour->frames[i].map;
    }
    return count;
}

bool write_maps(FILE *out, const struct evaluation *evaluation, struct error *error)
{
    const char *names[MAPS_SHOWN + 1];
    int count = list_maps(evaluation->tour, names, COUNT_OF(names));
    if (!count)
        return true;
    struct map *map = allocate(1, sizeof *map, error);
    if (!map)
        return false;
    html_section(out, "map", "Map",
                 "From the tours' poses. A place's room is marked wrong if a third of its frames "
                 "were. Marks only at the borders of rooms are rarely worth mending.");
    for (int i = 0; i < MIN(count, MAPS_SHOWN); i++) {
        memset(map, 0, sizeof *map);
        map->name = names[i];
        if (fit_to_poses(map, evaluation->tour))
            write_panels(out, map, evaluation);
    }
    if (count > MAPS_SHOWN)
        fprintf(out, "<p>Only the first %d maps are drawn.</p>", MAPS_SHOWN);
    fputs("</section>\n", out);
    free(map);
    return true;
}
