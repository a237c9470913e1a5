/* How much edge of each direction lies in any small box of a level, in constant time. */
#pragma once

#include "core/base/numbers.h"
#include "core/keypoints/scale_level.h"

enum { DIRECTIONS = 8, MAX_BOX_SIDE = 8 };

/* An integral image. Its sums wrap around, which is exact for boxes up to MAX_BOX_SIDE. */
struct gradient_integral {
    int width, height;
    uint16_t sums[(MAX_LEVEL_WIDTH + 1) * (MAX_LEVEL_HEIGHT + 1)][DIRECTIONS];
};

/* Directions are measured from an axis turned by `radians`. */
void gradient_integral_build(struct gradient_integral *edges, const struct scale_level *level,
                             float radians);

/* The part of the box outside the level holds nothing. */
static inline void gradient_integral_box(const struct gradient_integral *edges, int left, int top,
                                         int side, uint16_t *restrict amounts)
{
    int right = CLAMP(left + side, 0, edges->width);
    int upper = CLAMP(top, 0, edges->height) * (edges->width + 1);
    int lower = CLAMP(top + side, 0, edges->height) * (edges->width + 1);
    left = CLAMP(left, 0, edges->width);
    for (int k = 0; k < DIRECTIONS; k++)
        amounts[k] = edges->sums[lower + right][k] - edges->sums[lower + left][k] -
                     edges->sums[upper + right][k] + edges->sums[upper + left][k];
}
