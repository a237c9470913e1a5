#include "core/places/pairs.h"

#include "core/base/numbers.h"

enum { MAX_DISTANCE = 70, FAR = INT16_MAX >> 8 };

/* The nearest patch may be this share of the distance to the next. */
#define MAX_DISTANCE_RATIO 0.9f

/* A distance in the high byte and a spot in the low one, so that a plain minimum finds both. */
static inline int16_t ranked(int16_t distance, int spot)
{
    return (int16_t)(MIN(distance, FAR) << 8 | spot);
}

/* Returns the one clearly nearest of the `count` earlier spots, or -1, and offers `spot` to each
 * of them as its own nearest. */
static int nearest_of(int16_t *restrict distances, int count, int spot, int16_t *restrict suitors)
{
    int16_t best = INT16_MAX, second = FAR;
    for (int16_t i = 0; i < (int16_t)count; i++) {
        int16_t mine = ranked(distances[i], i), theirs = ranked(distances[i], spot);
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

static void add_pair(struct pairs *pairs, struct position then, struct position now)
{
    int i = pairs->count++;
    pairs->x[i] = (float)then.x / POSITION_STEPS;
    pairs->y[i] = (float)then.y / POSITION_STEPS;
    pairs->dx[i] = (float)(now.x - then.x) / POSITION_STEPS;
    pairs->dy[i] = (float)(now.y - then.y) / POSITION_STEPS;
}

void pairs_find(hamming_kernel *hamming, const struct spots *then, const struct spots *now,
                struct pairs *pairs)
{
    pairs->count = 0;
    for (int kind = 0; kind < SPOT_KIND_COUNT; kind++) {
        int first = then->first[kind], count = then->first[kind + 1] - first;
        int16_t distances[MAX_SPOTS], suitors[MAX_SPOTS], choices[MAX_SPOTS];
        for (int i = 0; i < count; i++)
            suitors[i] = INT16_MAX;
        for (int spot = now->first[kind]; spot < now->first[kind + 1]; spot++) {
            hamming(&now->patches[spot], then->patches + first, count, distances);
            choices[spot] = nearest_of(distances, count, spot, suitors);
        }
        for (int spot = now->first[kind]; spot < now->first[kind + 1]; spot++) {
            if (choices[spot] >= 0 && (suitors[choices[spot]] & 0xff) == spot)
                add_pair(pairs, then->positions[first + choices[spot]], now->positions[spot]);
        }
    }
}

void pairs_keep(struct pairs *pairs, const bool *wanted)
{
    int kept = 0;
    for (int i = 0; i < pairs->count; i++) {
        pairs->x[kept] = pairs->x[i];
        pairs->y[kept] = pairs->y[i];
        pairs->dx[kept] = pairs->dx[i];
        pairs->dy[kept] = pairs->dy[i];
        kept += wanted[i];
    }
    pairs->count = kept;
}
