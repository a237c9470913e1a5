/* Following the robot through the map: tracking while it is located, and relocalisation when not.
 */
#pragma once

#include "core/map/map_search.h"
#include "core/pose/navigator.h"

struct map_tracker {
    const struct site_map *map;
    struct map_search search;
    struct navigator navigator;
    struct camera_model camera; /* the map's, with the focal length of the lens that is in use */
    struct verification verification; /* of the best match of this frame's search, if it had one */
    int keypoint_count;               /* of this frame */
    int followed;                     /* the keyframe that the last search matched best, or -1 */
};

/* Borrows the map, which has keyframes, and the kernels. NULL when the arena has failed. */
struct map_tracker *map_tracker_new(const struct site_map *map, const struct kernels *kernels,
                                    struct arena *arena);
void map_tracker_reset(struct map_tracker *tracker);

/* `embedding` is the frame's, at unit length. */
void map_tracker_step(struct map_tracker *tracker, const struct sighting *sighting,
                      const struct frame *frame, const float *embedding, struct location *location);

/* Matches the last step's frame again, with many more keyframes. The pose stays as it is. */
void map_tracker_search_widely(struct map_tracker *tracker, const struct sighting *sighting,
                               const struct frame *frame, const float *embedding);
