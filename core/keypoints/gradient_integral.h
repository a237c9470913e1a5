/* An integral histogram of gradient orientations: the sums over any small box, in constant time. */
#pragma once

#include "core/base/numbers.h"
#include "core/kernels/kernels.h"
#include "core/keypoints/scale_level.h"

/* The sums wrap around, which is exact for boxes of up to 8 x 8 pixels. */
struct gradient_integral {
    int width, height;
    orientation_sums sums[(MAX_LEVEL_WIDTH + 1) * (MAX_LEVEL_HEIGHT + 1)];
};

/* Orientations are measured from an axis turned by `radians`. */
void gradient_integral_build(struct gradient_integral *integral, const struct kernels *kernels,
                             const struct scale_level *level, float radians);

/* The box must lie within the level. */
static inline orientation_sums gradient_integral_sum(const struct gradient_integral *integral,
                                                     int left, int top, int right, int bottom)
{
    const orientation_sums weights = {2, 3, 2, 3, 2, 3, 2, 3}; /* 3/2 stands for sqrt(2) */
    const orientation_sums *upper = integral->sums + top * (integral->width + 1);
    const orientation_sums *lower = integral->sums + bottom * (integral->width + 1);
    return weights * (lower[right] - lower[left] - upper[right] + upper[left]);
}

/* The part of the box outside the level holds nothing. */
static inline orientation_sums gradient_integral_box(const struct gradient_integral *integral,
                                                     int left, int top, int side)
{
    const int width = integral->width, height = integral->height;
    if ((left | top | (width - side - left) | (height - side - top)) >= 0)
        return gradient_integral_sum(integral, left, top, left + side, top + side);
    return gradient_integral_sum(integral, CLAMP(left, 0, width), CLAMP(top, 0, height),
                                 CLAMP(left + side, 0, width), CLAMP(top + side, 0, height));
}
