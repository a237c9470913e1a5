/* The second derivatives of a smoothed image, by differences two pixels wide. */
#pragma once

#include <stdint.h>

struct hessian {
    int16_t xx, yy, xy;
};

static inline struct hessian hessian_at(const int16_t *pixel, int width)
{
    return (struct hessian){
        .xx = pixel[-2] + pixel[2] - 2 * pixel[0],
        .yy = pixel[-2 * width] + pixel[2 * width] - 2 * pixel[0],
        .xy = pixel[-width - 1] + pixel[width + 1] - pixel[-width + 1] - pixel[width - 1],
    };
}

static inline int hessian_determinant(struct hessian hessian)
{
    return hessian.xx * hessian.yy - hessian.xy * hessian.xy;
}
