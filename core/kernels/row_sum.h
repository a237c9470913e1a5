/* A weighted sum of 8-bit rows: the one large product of a frame. */
#pragma once

#include "core/base/arena.h"
#include "core/kernels/kernels.h"

/* The caller fills `rows` and `weights`. */
struct row_sum {
    const int8_t **rows;
    float *weights;
    int width;
    int16_t *whole_weights;
    int32_t *whole_sums;
};

/* For up to `capacity` rows of `width` (whole lanes). The caller checks the arena. */
struct row_sum row_sum_new(int capacity, int width, struct arena *arena);

void row_sum_compute(const struct row_sum *sum, const struct kernels *kernels, int count,
                     float *out);
