/* The filter's map: places along the tour as it was driven, places along its mirror image driven
 * backwards, and the doors between rooms.
 *
 * Driving back along a corridor swaps its left and right walls, so a mirror image is the nearest
 * thing to a view from the opposite direction that one drive gives. */
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/train/study.h"

#include <math.h>
#include <string.h>

/* Jumps per second: to another place in the same room; through a known door, other than along a
 * taught route; and out of a room whose doors the tours do not show. */
#define RATE_WITHIN_ROOM 0.15f
#define RATE_THROUGH_DOOR 1e-3f
#define RATE_THROUGH_ANY_DOOR 0.02f

/* A mirror image must be that much more alike to count as much as a true view. */
#define MIRROR_DISCOUNT 0.9f
enum { MIRRORED_PLACE_IN = 3 };

struct draft {
    const struct study *study;
    const int *rooms;
    int *points; /* of each place */
    int *scratch_rooms, *chosen;
    int count;
};

/* Adds at most `budget` places, from the frames or, backwards, from their mirror images. */
static void choose_places(struct draft *draft, bool mirrored, int budget)
{
    const struct study *study = draft->study;
    const int first = mirrored ? study->frame_count : 0;
    const int count = mirrored ? study->copy_count : study->frame_count;
    for (int i = 0; i < count; i++) {
        int room = draft->rooms[study_frame_of(study, first + i)];
        bool wanted = room >= 0 && (!mirrored || study->copies[i].kind == INVARIANCE_MIRROR);
        draft->scratch_rooms[i] = wanted ? room : LEFT_OUT;
    }
    int chosen = choose_evenly(draft->scratch_rooms, count, budget, budget, draft->chosen);
    for (int i = 0; i < chosen; i++)
        draft->points[draft->count++] = first + draft->chosen[mirrored ? chosen - 1 - i : i];
}

/* 1 / the seconds between two frames, or 0 unless the tour runs unbroken from one to the other. */
static float rate_between(const struct draft *draft, int a, int b)
{
    const struct tour_frame *frames = draft->study->corpus->tour->frames;
    for (int frame = MIN(a, b) + 1; frame <= MAX(a, b); frame++)
        if (!draft->study->continues[frame] || draft->rooms[frame] < 0)
            return 0;
    return 1 / MAX(fabs(frames[a].seconds - frames[b].seconds), 1e-3);
}

static void describe_places(const struct draft *draft, struct place_map *map)
{
    const struct study *study = draft->study;
    float view[MAX_DIMENSIONS];
    for (int p = 0; p < draft->count; p++) {
        const int point = draft->points[p], frame = study_frame_of(study, point);
        const bool mirrored = point != frame;
        memcpy(view, matrix_row(&study->points, point), map->width * sizeof *view);
        vector_normalise(view, map->width);
        map->view_scales[p] =
            (mirrored ? MIRROR_DISCOUNT : 1) *
            vector_quantise(view, map->width, map->views + p, place_map_stride(map));
        map->rooms[p] = draft->rooms[frame];
        if (p + 1 < draft->count && mirrored == (draft->points[p + 1] >= study->frame_count))
            map->advance_rates[p] =
                rate_between(draft, frame, study_frame_of(study, draft->points[p + 1]));
    }
}

static void find_doors(const struct study *study, const int *rooms, float *rates)
{
    const int count = study->room_count;
    bool has_door[MAX_ROOMS] = {0};
    for (int frame = 1; frame < study->frame_count; frame++) {
        int from = rooms[frame - 1], to = rooms[frame];
        if (study->continues[frame] && from >= 0 && to >= 0 && from != to) {
            rates[from * count + to] = rates[to * count + from] = RATE_THROUGH_DOOR;
            has_door[from] = has_door[to] = true;
        }
    }
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            if (from == to)
                rates[from * count + to] = RATE_WITHIN_ROOM;
            else if (!has_door[from] || !has_door[to])
                rates[from * count + to] = RATE_THROUGH_ANY_DOOR / (count - 1);
}

bool study_map(const struct study *study, const int *rooms, struct place_map *map,
               struct arena *arena, struct error *error)
{
    /* Every room needs a place, or the filter could never name it. */
    const int budget =
        study->recipe->places ? MAX(study->recipe->places, 2 * study->room_count) : 0;
    struct draft draft = {.study = study, .rooms = rooms};
    ARENA_ARRAY(arena, draft.points, budget);
    ARENA_ARRAY(arena, draft.chosen, budget);
    ARENA_ARRAY(arena, draft.scratch_rooms, study->points.rows);
    if (!arena_check(arena, error))
        return false;
    const int mirrored =
        recipe_has(study->recipe, INVARIANCE_MIRROR) ? budget / MIRRORED_PLACE_IN : 0;
    choose_places(&draft, false, budget - mirrored);
    choose_places(&draft, true, mirrored);

    *map = (struct place_map){.place_count = draft.count,
                              .room_count = study->room_count,
                              .width = study->points.columns};
    ARENA_ARRAY(arena, map->views, (size_t)map->width * place_map_stride(map));
    ARENA_ARRAY(arena, map->view_scales, draft.count);
    ARENA_ARRAY(arena, map->rooms, draft.count);
    ARENA_ARRAY(arena, map->advance_rates, draft.count);
    ARENA_ARRAY(arena, map->jump_rates, study->room_count * study->room_count);
    if (!arena_check(arena, error))
        return false;
    describe_places(&draft, map);
    find_doors(study, rooms, map->jump_rates);
    return true;
}
