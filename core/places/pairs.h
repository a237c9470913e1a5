/* Pairing the spots of two views by their patches alone. */
#pragma once

#include "core/places/hamming.h"

/* In pixels from the centre: each spot was at (x, y), and has since moved by (dx, dy). */
struct pairs {
    int count;
    float x[MAX_SPOTS], y[MAX_SPOTS], dx[MAX_SPOTS], dy[MAX_SPOTS];
};

/* Pairs spots that are each other's nearest, and clearly so. */
void pairs_find(hamming_kernel *hamming, const struct spots *then, const struct spots *now,
                struct pairs *pairs);

/* Leaves only the pairs whose flag is set. */
void pairs_keep(struct pairs *pairs, const bool *wanted);
