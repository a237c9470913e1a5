#include "core/matching/matches.h"

#include "core/base/numbers.h"

enum { MAX_DISTANCE = 70, FAR = INT16_MAX >> 8 };

/* The nearest descriptor may be this share of the distance to the next. */
#define MAX_DISTANCE_RATIO 0.9f

/* A distance in the high byte and a keypoint in the low one, so that a plain minimum finds both. */
static inline int16_t ranked(int16_t distance, int keypoint)
{
    return (int16_t)(MIN(distance, FAR) << 8 | keypoint);
}

/* Returns the one clearly nearest of the `count` earlier keypoints, or -1, and offers `keypoint` to
 * each of them as its own nearest. */
static int nearest_of(int16_t *restrict distances, int count, int keypoint,
                      int16_t *restrict suitors)
{
    int16_t best = INT16_MAX, second = FAR;
    for (int16_t i = 0; i < (int16_t)count; i++) {
        int16_t mine = ranked(distances[i], i), theirs = ranked(distances[i], keypoint);
        best = MIN(best, mine);
        suitors[i] = MIN(suitors[i], theirs);
    }
    int nearest = best & 0xff, distance = best >> 8;
    if (distance > MAX_DISTANCE)
        return -1;
    distances[nearest] = FAR;
    for (int i = 0; i < count; i++)
        second = MIN(second, distances[i]);
    return distance < MAX_DISTANCE_RATIO * second ? nearest : -1;
}

static void add_match(struct matches *matches, const struct keypoints *earlier, int from,
                      const struct keypoints *later, int to)
{
    struct position then = earlier->positions[from], now = later->positions[to];
    int i = matches->count++;
    matches->then[i] = from;
    matches->now[i] = to;
    matches->x[i] = (float)then.x / POSITION_STEPS;
    matches->y[i] = (float)then.y / POSITION_STEPS;
    matches->dx[i] = (float)(now.x - then.x) / POSITION_STEPS;
    matches->dy[i] = (float)(now.y - then.y) / POSITION_STEPS;
}

void matches_find(hamming_kernel *hamming, const struct keypoints *then,
                  const struct keypoints *now, struct matches *matches)
{
    matches->count = 0;
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
        int first = then->first[kind], count = then->first[kind + 1] - first;
        int16_t distances[MAX_KEYPOINTS], suitors[MAX_KEYPOINTS], choices[MAX_KEYPOINTS];
        for (int i = 0; i < count; i++)
            suitors[i] = INT16_MAX;
        for (int keypoint = now->first[kind]; keypoint < now->first[kind + 1]; keypoint++) {
            hamming(&now->descriptors[keypoint], then->descriptors + first, count, distances);
            choices[keypoint] = nearest_of(distances, count, keypoint, suitors);
        }
        for (int keypoint = now->first[kind]; keypoint < now->first[kind + 1]; keypoint++) {
            if (choices[keypoint] >= 0 && (suitors[choices[keypoint]] & 0xff) == keypoint)
                add_match(matches, then, first + choices[keypoint], now, keypoint);
        }
    }
}

void matches_keep(struct matches *matches, const bool *wanted)
{
    int kept = 0;
    for (int i = 0; i < matches->count; i++) {
        matches->x[kept] = matches->x[i];
        matches->y[kept] = matches->y[i];
        matches->dx[kept] = matches->dx[i];
        matches->dy[kept] = matches->dy[i];
        matches->then[kept] = matches->then[i];
        matches->now[kept] = matches->now[i];
        kept += wanted[i];
    }
    matches->count = kept;
}
