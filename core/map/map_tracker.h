/* Following the robot through the map: tracking while it is located, and relocalisation when not.
 */
#pragma once

#include "core/map/map_search.h"
#include "core/motion/front_end.h"
#include "core/pose/egomotion.h"
#include "core/pose/pose_filter.h"

struct map_tracker {
    const struct site_map *map;
    struct map_search search;
    struct egomotion egomotion;
    struct resection visual_odometry;
    struct pose_filter filter;
    int followed; /* the keyframe that the last frame matched, or -1 */
};

/* Borrows the map, which has keyframes, and the kernels. NULL when the arena has failed. */
struct map_tracker *map_tracker_new(const struct site_map *map, const struct kernels *kernels,
                                    struct arena *arena);
void map_tracker_reset(struct map_tracker *tracker);

/* `embedding` is the frame's, at unit length. */
void map_tracker_step(struct map_tracker *tracker, const struct sighting *sighting,
                      const struct frame *frame, const float *embedding, struct location *location);
