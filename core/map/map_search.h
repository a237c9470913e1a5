/* Finding a view in the map: near a predicted pose, or anywhere by its embedding. */
#pragma once

#include "core/map/site_map.h"
#include "core/matching/verification.h"

enum { MAX_MAP_MATCHES = 32 };

/* A taught keyframe that was held against the view. */
struct map_match {
    int keyframe;
    float similarity; /* of the embeddings */
    struct verification verification;
};

struct map_search {
    const struct site_map *map;
    const struct kernels *kernels;
    struct embedding_search embeddings;
    struct resection resection; /* of the last fix */

    /* Of the last map_search_anywhere(), by falling inliers. */
    int match_count;
    struct map_match matches[MAX_MAP_MATCHES];
};

/* Borrows the map and the kernels. The caller checks the arena. */
void map_search_init(struct map_search *search, const struct site_map *map,
                     const struct kernels *kernels, struct arena *arena);

/* Resects the view against the keyframes nearest to `guess`, in the map number `name`. Writes the
 * least site_map_view_distance() to `nearest`. */
struct fix map_search_near(struct map_search *search, const struct keypoints *keypoints, int name,
                           struct pose guess, double *nearest);

/* Verifies the `wanted` keyframes that look most like the view, each from another stretch of the
 * route, and the keyframe `followed` or one beside it, unless that is negative. `name` is the map
 * that the robot says it is in. */
void map_search_anywhere(struct map_search *search, const struct keypoints *keypoints,
                         const float *embedding, const char *name, int followed, int wanted);

/* Resects the view against one keyframe with a pose, with no guess. */
struct fix map_search_from(struct map_search *search, const struct keypoints *keypoints,
                           int keyframe);
