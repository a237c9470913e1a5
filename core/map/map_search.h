/* Finding a view in the map: near a predicted pose, or anywhere by its embedding. */
#pragma once

#include "core/map/site_map.h"
#include "core/matching/verification.h"

enum { MAX_CANDIDATES = 128 };

/* A taught keyframe that was held against the view. */
struct map_match {
    int keyframe;
    float votes; /* each keypoint splits one vote among the candidates that match it */
};

struct map_search {
    const struct site_map *map;
    const struct kernels *kernels;
    struct embedding_search embeddings;
    float weights[UINT8_MAX + 1]; /* of a vote, by Hamming distance */
    double zoom_variance;         /* how little is known of the camera's own lens */
    struct resection resection;   /* of the last fix */

    /* Of the last map_search_anywhere(), by falling votes. */
    int match_count;
    struct map_match matches[MAX_CANDIDATES];
    uint8_t distances[MAX_CANDIDATES][MAX_KEYPOINTS]; /* Hamming, of each keypoint's match */
};

/* Borrows the map and the kernels. The caller checks the arena. */
void map_search_init(struct map_search *search, const struct site_map *map,
                     const struct kernels *kernels, struct arena *arena);

/* Resects the view against the keyframes nearest to `guess`, in the map number `name`. Writes the
 * least site_map_view_distance() to `nearest`. */
struct fix map_search_near(struct map_search *search, const struct keypoints *keypoints, int name,
                           struct pose guess, double *nearest);

/* Matches the view with the `wanted` keyframes that look most like it. One of them is `followed` or
 * beside it, unless that is negative. `name` is the map that the robot says it is in. */
void map_search_anywhere(struct map_search *search, const struct keypoints *keypoints,
                         const float *embedding, const char *name, int followed, int wanted);

struct verification map_search_verify(const struct map_search *search,
                                      const struct keypoints *keypoints, int keyframe);

/* Resects the view against one keyframe with a pose, with no guess. */
struct fix map_search_from(struct map_search *search, const struct keypoints *keypoints,
                           int keyframe);
