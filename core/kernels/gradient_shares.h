/* Orientation binning with no arctangent and no square root. A gradient is the sum of one vector
 * along the nearest axis and one along the nearest diagonal: (x, y) with x >= y >= 0 is
 * (x - y) (1, 0) + y (1, 1). Those two coefficients are its shares of two of eight orientations. */
#pragma once

#include "core/base/numbers.h"
#include "core/kernels/kernels.h"

/* Writes the share of orientation o, from east through south, to shares[o * stride]. A diagonal's
 * share lacks its factor of sqrt(2). */
static inline void share_gradient(int16_t east, int16_t south, int16_t *shares, int stride)
{
    const int16_t west = -east, north = -south;
    const int16_t across = MAX(east, west), down = MAX(south, north);
    const int16_t unclipped[ORIENTATIONS] = {east - down,      MIN(east, south), south - across,
                                             MIN(west, south), west - down,      MIN(west, north),
                                             north - across,   MIN(east, north)};
    for (int o = 0; o < ORIENTATIONS; o++)
        shares[o * stride] = MAX(unclipped[o], 0);
}
