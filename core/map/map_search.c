#include "core/map/map_search.h"

#include <math.h>

enum { NEAR_KEYFRAMES = 3, STRETCH_REACH = 4 };
#define ENOUGH_MATCHES 70 /* to need no further keyframe */
#define FARTHEST_VIEW 3.0 /* site_map_view_distance() */

/* So weak that a fix owes nothing to its guess. */
#define GUESS_METRES 1.0
#define GUESS_RADIANS 0.5

void map_search_init(struct map_search *search, const struct site_map *map,
                     const struct kernels *kernels, struct arena *arena)
{
    search->map = map;
    search->kernels = kernels;
    search->embeddings = embedding_search_new(&map->embeddings, arena);
    resection_start(&search->resection, &map->camera);
}

static void add_keyframe(struct map_search *search, const struct keypoints *keypoints, int keyframe)
{
    struct matches matches;
    matches_find(search->kernels->hamming, &search->map->keypoints[keyframe], keypoints, &matches);
    site_map_add_landmarks(search->map, keyframe, keypoints, &matches, &search->resection);
}

static struct fix solve_from(struct map_search *search, struct pose guess)
{
    const struct uncertain_pose prior = uncertain_around(guess, GUESS_METRES, GUESS_RADIANS);
    return resection_solve(&search->resection, &prior);
}

struct fix map_search_near(struct map_search *search, const struct keypoints *keypoints, int name,
                           struct pose guess, double *nearest)
{
    const struct site_map *map = search->map;
    struct {
        int keyframe;
        double distance;
    } best[NEAR_KEYFRAMES + 1];
    for (int rank = 0; rank < NEAR_KEYFRAMES; rank++)
        best[rank].distance = FARTHEST_VIEW;
    for (int k = 0; k < map->keyframe_count; k++) {
        const struct map_keyframe *keyframe = &map->keyframes[k];
        if (fabs(keyframe->pose.x - guess.x) + fabs(keyframe->pose.y - guess.y) >
                M_SQRT2 * FARTHEST_VIEW ||
            !keyframe->has_pose || keyframe->map != name)
            continue;
        const double distance = site_map_view_distance(map, k, guess);
        int rank = NEAR_KEYFRAMES;
        for (; rank > 0 && distance < best[rank - 1].distance; rank--)
            best[rank] = best[rank - 1];
        best[rank].keyframe = k;
        best[rank].distance = distance;
    }
    *nearest = best[0].distance;
    search->resection.count = 0;
    for (int rank = 0; rank < NEAR_KEYFRAMES && best[rank].distance < FARTHEST_VIEW &&
                       search->resection.count < ENOUGH_MATCHES * (rank ? rank : 1);
         rank++)
        add_keyframe(search, keypoints, best[rank].keyframe);
    return solve_from(search, guess);
}

struct fix map_search_from(struct map_search *search, const struct keypoints *keypoints,
                           int keyframe)
{
    struct pose guess = search->map->keyframes[keyframe].pose;
    search->resection.count = 0;
    add_keyframe(search, keypoints, keyframe);
    guess.heading = resection_guess_heading(&search->resection);
    return solve_from(search, guess);
}

/* Verifies the keyframe from `first` to `last` that looks most like the view, if one is left. Its
 * stretch is then out of the running. */
static void verify_best(struct map_search *search, const struct keypoints *keypoints, int first,
                        int last)
{
    const struct site_map *map = search->map;
    float *similarities = search->embeddings.similarities;
    int best = MAX(first, 0);
    for (int k = best + 1; k <= MIN(last, map->keyframe_count - 1); k++)
        best = similarities[k] > similarities[best] ? k : best;
    if (isinf(similarities[best]))
        return;
    struct matches matches;
    matches_find(search->kernels->hamming, &map->keypoints[best], keypoints, &matches);
    const struct map_match match = {best, similarities[best], matches_verify(&matches)};
    int rank = search->match_count++;
    for (; rank > 0 && match.verification.inliers > search->matches[rank - 1].verification.inliers;
         rank--)
        search->matches[rank] = search->matches[rank - 1];
    search->matches[rank] = match;
    const int reach = search->match_count > 8 ? 0 : STRETCH_REACH;
    for (int k = MAX(best - reach, 0); k <= MIN(best + reach, map->keyframe_count - 1); k++)
        similarities[k] = -INFINITY;
}

void map_search_anywhere(struct map_search *search, const struct keypoints *keypoints,
                         const float *embedding, const char *name, int followed, int wanted)
{
    const struct site_map *map = search->map;
    bool allowed[MAX_MAP_NAMES];
    for (int n = 0; n < map->name_count; n++)
        allowed[n] = map_names_allow(name, map->names[n]);
    embedding_search_compare(&search->embeddings, search->kernels, embedding);
    for (int k = 0; k < map->keyframe_count; k++)
        if (!allowed[map->keyframes[k].map])
            search->embeddings.similarities[k] = -INFINITY;
    search->match_count = 0;
    if (followed >= 0)
        verify_best(search, keypoints, followed - STRETCH_REACH, followed + STRETCH_REACH);
    for (int tried = 0; tried < MIN(wanted, MAX_MAP_MATCHES - 1); tried++)
        verify_best(search, keypoints, 0, map->keyframe_count);
}
