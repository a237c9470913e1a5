/* Keyframe selection: which frames the map keeps, with their keypoints, and the route between. */
#include "core/base/vectors.h"
#include "core/matching/verification.h"
#include "core/motion/front_end.h"
#include "core/train/mapping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A keyframe covers the frames that look this much like it and, if they have poses, lie within this
 * site_map_view_distance() of it. */
#define COVERED_SIMILARITY 0.6f
#define COVERED_DISTANCE 0.4
/* Metres between route points: the least, and the most within one stretch. */
#define ROUTE_STEP 0.1
#define ROUTE_GAP 1.5

enum { BATCH_KEYFRAMES = 256, LEARNING_KEYFRAMES = 30, MATCHABLE_INLIERS = 30 };
#define KEYFRAME_SECONDS 0.4

static bool has_full_pose(const struct trainer *trainer, int frame)
{
    const struct frame *facts = &trainer->corpus->tour->frames[frame];
    return facts->has_pose && !isnan(facts->pose.heading);
}

static bool find_name(struct site_map *map, const char *name, int16_t *index, struct error *error)
{
    for (*index = 0; *index < map->name_count; ++*index)
        if (!strcmp(map->names[*index], name))
            return true;
    if (map->name_count == MAX_MAP_NAMES)
        return fail(error, "the map \"%s\" is past the limit of %d maps", name, MAX_MAP_NAMES);
    map->names[map->name_count++] = name;
    return true;
}

static float similarity(const struct matrix *points, int a, int b)
{
    const float *first = matrix_row(points, a), *second = matrix_row(points, b);
    return vector_dot(first, second, points->columns) /
           sqrtf(vector_dot(first, first, points->columns) *
                     vector_dot(second, second, points->columns) +
                 1e-30f);
}

/* Without poses only the last keyframe can cover a frame: a like one may be another place. */
static bool is_covered(const struct mapping *mapping, const struct map_keyframe *next, int frame)
{
    const struct site_map *map = mapping->map;
    const int first = next->has_pose ? 0 : MAX(map->keyframe_count - 1, 0);
    for (int k = map->keyframe_count - 1; k >= first; k--) {
        const struct map_keyframe *kept = &map->keyframes[k];
        if (kept->room == next->room && kept->map == next->map &&
            kept->has_pose == next->has_pose &&
            (!next->has_pose || (fabs(kept->pose.x - next->pose.x) < COVERED_DISTANCE &&
                                 site_map_view_distance(map, k, next->pose) < COVERED_DISTANCE)) &&
            similarity(&mapping->trainer->points, mapping->frames[k], frame) >= COVERED_SIMILARITY)
            return true;
    }
    return false;
}

static bool choose(struct mapping *mapping, struct error *error)
{
    const struct trainer *trainer = mapping->trainer;
    struct site_map *map = mapping->map;
    for (int frame = 0; frame < trainer->frame_count; frame++) {
        const struct frame *facts = &trainer->corpus->tour->frames[frame];
        struct map_keyframe next = {.room = mapping->rooms[frame],
                                    .has_pose = has_full_pose(trainer, frame)};
        if (next.room == LEFT_OUT || (next.room == NO_ROOM && !next.has_pose))
            continue;
        if (next.has_pose)
            next.pose = pose_compose(facts->pose, (struct pose){0}); /* wraps the heading */
        if (!find_name(map, facts->map, &next.map, error))
            return false;
        if (!is_covered(mapping, &next, frame)) {
            mapping->frames[map->keyframe_count] = frame;
            map->keyframes[map->keyframe_count++] = next;
        }
    }
    const int64_t chosen = map->keyframe_count;
    map->keyframe_count = MIN(chosen, trainer->recipe->keyframes);
    for (int k = 0; k < map->keyframe_count; k++) {
        mapping->frames[k] = mapping->frames[k * chosen / map->keyframe_count];
        map->keyframes[k] = map->keyframes[k * chosen / map->keyframe_count];
    }
    return true;
}

/* The slots past the last keypoint hold leftovers, which would differ from one training to the
 * next. */
static void keypoints_copy_used(struct keypoints *to, const struct keypoints *from)
{
    *to = (struct keypoints){0};
    memcpy(to->first, from->first, sizeof to->first);
    memcpy(to->positions, from->positions, keypoint_count(from) * sizeof *to->positions);
    memcpy(to->descriptors, from->descriptors, keypoint_count(from) * sizeof *to->descriptors);
}

/* Keyframes pass through the front end as a drive would, so that what travels with the camera stays
 * out of the map. Each batch first shows it a few of its own, to learn that from. */
static bool extract_batch(void *context, size_t batch, int thread, struct error *error)
{
    const struct mapping *mapping = context;
    struct site_map *map = mapping->map;
    struct corpus *corpus = mapping->trainer->corpus;
    const int first = (int)batch * BATCH_KEYFRAMES,
              count = MIN(BATCH_KEYFRAMES, map->keyframe_count - first);
    struct front_end *front_end = front_end_new(error);
    struct frame shown = {.camera.aspect = corpus->aspect};
    bool ok = front_end;
    for (int i = -MIN(LEARNING_KEYFRAMES, count - 1); ok && i < count; i++) {
        const int keyframe = first + abs(i), frame = mapping->frames[keyframe];
        const struct corpus_reader *reader = corpus_read(corpus, frame, thread, error);
        if (!(ok = reader))
            break;
        struct sighting sighting;
        shown.seconds += KEYFRAME_SECONDS;
        front_end_step(front_end, &reader->frame, &shown, &sighting);
        keypoints_copy_used(&map->keypoints[keyframe], &sighting.view.keypoints);
        embedding_table_set(&map->embeddings, keyframe,
                            matrix_row(&mapping->trainer->points, frame), 1);
    }
    front_end_free(front_end);
    return ok;
}

/* Blinds, tiles or a bare wall have keypoints that no second view finds again. */
static bool check_matchable(void *context, size_t keyframe, int thread, struct error *error)
{
    (void)thread, (void)error;
    const struct mapping *mapping = context;
    struct site_map *map = mapping->map;
    struct matches matches;
    matches_find(mapping->trainer->corpus->kernels.hamming, &map->keypoints[keyframe],
                 &map->keypoints[keyframe + 1], &matches);
    map->keyframes[keyframe].is_matchable = matches_verify(&matches).inliers >= MATCHABLE_INLIERS;
    return true;
}

/* A frame's pose is trusted if those of the keyframes on both sides were. */
static bool trace_route(const struct mapping *mapping, struct error *error)
{
    const struct trainer *trainer = mapping->trainer;
    struct site_map *map = mapping->map;
    struct route_point last = {.x = INFINITY};
    for (int frame = 0, k = 0; map->posed_count && frame < trainer->frame_count; frame++) {
        while (k + 1 < map->keyframe_count && mapping->frames[k + 1] <= frame)
            k++;
        const int after = MIN(k + (mapping->frames[k] < frame), map->keyframe_count - 1);
        if (mapping->rooms[frame] == LEFT_OUT || !has_full_pose(trainer, frame) ||
            !map->keyframes[k].has_pose || !map->keyframes[after].has_pose)
            continue;
        const struct frame *facts = &trainer->corpus->tour->frames[frame];
        int16_t name;
        if (!find_name(map, facts->map, &name, error))
            return false;
        struct route_point point = {
            facts->pose.x,         facts->pose.y, angle_wrap(facts->pose.heading),
            mapping->rooms[frame], name,          false};
        const double step = hypot(point.x - last.x, point.y - last.y);
        point.is_end = point.map != last.map || step > ROUTE_GAP;
        if (point.is_end && map->route_count)
            map->route[map->route_count - 1].is_end = true;
        if (point.is_end || point.room != last.room || step >= ROUTE_STEP)
            last = map->route[map->route_count++] = point;
    }
    if (map->route_count)
        map->route[map->route_count - 1].is_end = true;
    return true;
}

bool trainer_build_map(const struct trainer *trainer, const int *rooms, struct site_map *map,
                       struct error *error)
{
    struct arena *arena = trainer->arena;
    struct mapping mapping = {trainer, rooms, map, NULL};
    if (!trainer->recipe->keyframes)
        return true;
    ARENA_ARRAY(arena, mapping.frames, trainer->frame_count);
    ARENA_ARRAY(arena, map->keyframes, trainer->frame_count);
    ARENA_ARRAY(arena, map->route, trainer->frame_count);
    if (!arena_check(arena, error) || !choose(&mapping, error))
        return false;
    ARENA_ARRAY(arena, map->keypoints, map->keyframe_count);
    map->embeddings = embedding_table_new(map->keyframe_count, trainer->points.columns, arena);
    const int batches = (map->keyframe_count + BATCH_KEYFRAMES - 1) / BATCH_KEYFRAMES;
    return arena_check(arena, error) &&
           parallel_for(batches, extract_batch, &mapping, trainer->corpus->progress,
                        "Finding keypoints", error) &&
           parallel_for(MAX(map->keyframe_count - 1, 0), check_matchable, &mapping, NULL, NULL,
                        error) &&
           mapping_add_landmarks(&mapping, error) && trace_route(&mapping, error);
}
