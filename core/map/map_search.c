#include "core/map/map_search.h"

#include "core/base/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEAR_KEYFRAMES = 3, STRETCH_REACH = 4, CANDIDATE_SPREAD = 32 };

/* Hamming distances: the temperature T of the votes, and that of a match by chance. */
enum { VOTE_TEMPERATURE = 6, CHANCE_DISTANCE = 60, UNMATCHED = UINT8_MAX };
#define ENOUGH_MATCHES 70 /* to need no further keyframe */
#define FARTHEST_VIEW 2.5 /* site_map_view_distance() */

void map_search_init(struct map_search *search, const struct site_map *map,
                     const struct kernels *kernels, struct arena *arena)
{
    search->map = map;
    search->kernels = kernels;
    search->embeddings = embedding_search_new(&map->embeddings, arena);
    for (int distance = 0; distance < UNMATCHED; distance++)
        search->weights[distance] = expf((float)-distance / VOTE_TEMPERATURE);
    resection_start(&search->resection, &map->camera);
}

static void add_keyframe(struct map_search *search, const struct keypoints *keypoints, int keyframe)
{
    struct matches matches;
    matches_find(search->kernels->hamming, &search->map->keypoints[keyframe], keypoints, &matches);
    site_map_add_landmarks(search->map, keyframe, keypoints, &matches, &search->resection);
}

struct fix map_search_near(struct map_search *search, const struct keypoints *keypoints, int name,
                           struct pose guess, double *nearest)
{
    const struct site_map *map = search->map;
    struct {
        int keyframe;
        double distance;
    } best[NEAR_KEYFRAMES + 1] = {0};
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
    search->resection.zoom_variance = search->zoom_variance;
    search->resection.count = 0;
    for (int rank = 0; rank < NEAR_KEYFRAMES && best[rank].distance < FARTHEST_VIEW &&
                       search->resection.count < ENOUGH_MATCHES * MAX(rank, 1);
         rank++)
        add_keyframe(search, keypoints, best[rank].keyframe);
    return resection_solve_near(&search->resection, guess);
}

struct fix map_search_from(struct map_search *search, const struct keypoints *keypoints,
                           int keyframe)
{
    struct pose guess = search->map->keyframes[keyframe].pose;
    search->resection.zoom_variance = 0; /* from so rough a guess, a free zoom leads astray */
    search->resection.count = 0;
    add_keyframe(search, keypoints, keyframe);
    guess.heading = resection_guess_heading(&search->resection);
    return resection_solve_near(&search->resection, guess);
}

struct verification map_search_verify(const struct map_search *search,
                                      const struct keypoints *keypoints, int keyframe)
{
    struct matches matches;
    matches_find(search->kernels->hamming, &search->map->keypoints[keyframe], keypoints, &matches);
    return matches_verify(&matches);
}

/* Takes the keyframe from `first` to `last` that looks most like the view, if one is left. Those
 * within `reach` of it are then out of the running, so that the next is of another place. */
static void add_candidate(struct map_search *search, const struct keypoints *keypoints, int first,
                          int last, int reach)
{
    const struct site_map *map = search->map;
    float *similarities = search->embeddings.similarities;
    first = MAX(first, 0);
    const int best =
        first + vector_argmax(similarities + first, MIN(last + 1, map->keyframe_count) - first);
    if (isinf(similarities[best]))
        return;
    for (int k = MAX(best - reach, 0); k <= MIN(best + reach, map->keyframe_count - 1); k++)
        similarities[k] = -INFINITY;
    struct matches matches;
    uint8_t *distances = search->distances[search->match_count];
    matches_find(search->kernels->hamming, &map->keypoints[best], keypoints, &matches);
    memset(distances, UNMATCHED, MAX_KEYPOINTS);
    for (int m = 0; m < matches.count; m++)
        distances[matches.now[m]] =
            descriptor_distance(&map->keypoints[best].descriptors[matches.then[m]],
                                &keypoints->descriptors[matches.now[m]]);
    search->matches[search->match_count++] = (struct map_match){.keyframe = best};
}

/* Soft assignment: a keypoint gives candidate i the share exp(-d_i / T) / (Σ exp(-d_j / T) + rest).
 * What every floor of a building shows is thus split thinly, and what only one shows counts fully.
 */
static void count_votes(struct map_search *search)
{
    float totals[MAX_KEYPOINTS];
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        totals[k] = search->weights[CHANCE_DISTANCE];
    for (int c = 0; c < search->match_count; c++)
        for (int k = 0; k < MAX_KEYPOINTS; k++)
            totals[k] += search->weights[search->distances[c][k]];
    for (int c = 0; c < search->match_count; c++)
        for (int k = 0; k < MAX_KEYPOINTS; k++)
            search->matches[c].votes += search->weights[search->distances[c][k]] / totals[k];
}

static int by_falling_votes(const void *a, const void *b)
{
    const struct map_match *first = a, *second = b;
    return first->votes == second->votes  ? first->keyframe - second->keyframe
           : first->votes < second->votes ? 1
                                          : -1;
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
    /* A few candidates are spread over the map; many cover each place from several views. */
    const int reach = MIN(STRETCH_REACH, CANDIDATE_SPREAD / wanted);
    if (followed >= 0)
        add_candidate(search, keypoints, followed - STRETCH_REACH, followed + STRETCH_REACH, reach);
    for (int count = followed >= 0; count < MIN(wanted, MAX_CANDIDATES); count++)
        add_candidate(search, keypoints, 0, map->keyframe_count, reach);
    count_votes(search);
    qsort(search->matches, search->match_count, sizeof *search->matches, by_falling_votes);
}
