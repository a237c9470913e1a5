/* Structure from known motion: the camera's calibration, and the depths of the map's keypoints. */
#include "core/matching/verification.h"
#include "core/pose/self_calibration.h"
#include "core/pose/triangulation.h"
#include "core/train/mapping.h"

#include <math.h>
#include <stdlib.h>

enum { NEIGHBOURS_EACH_WAY = 3 };
#define FARTHEST_NEIGHBOUR 3.0 /* site_map_view_distance() */

bool mapping_joins(const struct mapping *mapping, int a, int b)
{
    const struct site_map *map = mapping->map;
    const struct frame *frames = mapping->trainer->corpus->tour->frames;
    const int first = MIN(a, b), last = MAX(a, b);
    if (first < 0 || last >= map->keyframe_count || !map->keyframes[a].has_pose ||
        !map->keyframes[b].has_pose || map->keyframes[a].map != map->keyframes[b].map)
        return false;
    for (int frame = mapping->frames[first] + 1; frame <= mapping->frames[last]; frame++)
        if (frame_is_cut(&frames[frame - 1], &frames[frame]))
            return false;
    return true;
}

static bool are_neighbours(const struct mapping *mapping, int a, int b)
{
    const struct site_map *map = mapping->map;
    return mapping_joins(mapping, a, b) &&
           site_map_view_distance(map, a, map->keyframes[b].pose) < FARTHEST_NEIGHBOUR;
}

static bool calibrate(const struct mapping *mapping, struct error *error)
{
    struct site_map *map = mapping->map;
    const struct corpus *corpus = mapping->trainer->corpus;
    struct calibration_pair *pairs = allocate(MOST_CALIBRATION_PAIRS, sizeof *pairs, error);
    if (!pairs)
        return false;
    int count = 0;
    for (int k = 0, posed = 0; k < map->keyframe_count; k++) {
        posed += map->keyframes[k].has_pose;
        const bool is_due = count * map->quality.offered < posed * MOST_CALIBRATION_PAIRS;
        if (!is_due || !are_neighbours(mapping, k, k + 1))
            continue;
        struct matches matches;
        matches_find(mapping->trainer->corpus->kernels.hamming, &map->keypoints[k],
                     &map->keypoints[k + 1], &matches);
        matches_verify(&matches);
        const struct pose motion = pose_between(map->keyframes[k].pose, map->keyframes[k + 1].pose);
        count += calibration_pair_make(&pairs[count], motion, &map->keypoints[k],
                                       &map->keypoints[k + 1], &matches);
    }
    map->quality.epipolar_error = self_calibrate(pairs, count, corpus->aspect, &map->camera);
    free(pairs);
    return true;
}

static struct posed_view view_of(const struct site_map *map, int keyframe)
{
    return (struct posed_view){map->keyframes[keyframe].pose, &map->keypoints[keyframe], NULL};
}

static bool triangulate_keyframe(void *context, size_t index, int thread, struct error *error)
{
    (void)thread, (void)error;
    const struct mapping *mapping = context;
    const struct site_map *map = mapping->map;
    const int keyframe = index;
    struct posed_view view = view_of(map, keyframe), neighbours[2 * NEIGHBOURS_EACH_WAY];
    int count = 0;
    for (int step = 1; step <= NEIGHBOURS_EACH_WAY; step++)
        for (int other = keyframe - step; other <= keyframe + step; other += 2 * step)
            if (are_neighbours(mapping, keyframe, other))
                neighbours[count++] = view_of(map, other);
    struct resection resection;
    struct inverse_depth depths[MAX_KEYPOINTS];
    resection_start(&resection, &map->camera);
    triangulate(&mapping->trainer->corpus->kernels, &resection, &view, neighbours, count, depths);
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        map->depths[keyframe][k] = depth_pack(depths[k]);
    return true;
}

static int count_posed(const struct site_map *map)
{
    int count = 0;
    for (int k = 0; k < map->keyframe_count; k++)
        count += map->keyframes[k].has_pose;
    return count;
}

static int count_landmarks(const struct site_map *map)
{
    int count = 0;
    for (int keyframe = 0; keyframe < map->keyframe_count; keyframe++)
        for (int k = 0; k < MAX_KEYPOINTS; k++)
            count += depth_is_known(depth_unpack(map->depths[keyframe][k]));
    return count;
}

bool mapping_add_landmarks(const struct mapping *mapping, struct error *error)
{
    const struct trainer *trainer = mapping->trainer;
    struct site_map *map = mapping->map;
    map->quality.offered = count_posed(map);
    if (!calibrate(mapping, error))
        return false;
    for (int k = 0; !map->camera.focal && k < map->keyframe_count; k++)
        map->keyframes[k].has_pose = false;
    if (!mapping_reject_poses(mapping, error))
        return false;
    map->posed_count = count_posed(map);
    map->quality.rejected = map->quality.offered - map->posed_count;
    if (!map->posed_count)
        return true;
    ARENA_ARRAY(trainer->arena, map->depths, map->keyframe_count);
    if (!arena_check(trainer->arena, error) ||
        !parallel_for(map->keyframe_count, triangulate_keyframe, (void *)mapping,
                      trainer->corpus->progress, "Triangulating landmarks", error))
        return false;
    map->quality.landmarks = count_landmarks(map);
    mapping_measure_error(mapping);
    return true;
}
