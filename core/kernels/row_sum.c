#include "core/kernels/row_sum.h"

#include "core/base/numbers.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

struct row_sum row_sum_new(int capacity, int width, struct arena *arena)
{
    struct row_sum sum = {.width = width};
    sum.rows = arena_take(arena, capacity + ROW_GROUP, sizeof(int8_t *));
    ARENA_ARRAY(arena, sum.weights, capacity);
    ARENA_ARRAY(arena, sum.whole_weights, capacity + ROW_GROUP);
    ARENA_ARRAY(arena, sum.whole_sums, width);
    return sum;
}

void row_sum_compute(const struct row_sum *sum, const struct kernels *kernels, int count,
                     float *restrict out)
{
    /* No weight exceeds the length of them all, nor their sum that length times root count. So this
     * gain keeps each weight within 16 bits, and each column's sum within 32. */
    const float *restrict weights = sum->weights;
    float length = sqrtf(vector_dot(weights, weights, count)) + 1e-18f;
    float gain = MIN(INT16_MAX - 1, INT32_MAX / 256 / sqrtf(count + 1)) / length;
    for (int r = 0; r < count; r++)
        sum->whole_weights[r] = (int16_t)(weights[r] * gain + copysignf(0.5f, weights[r]));
    for (; count % ROW_GROUP; count++) {
        sum->rows[count] = sum->rows[0];
        sum->whole_weights[count] = 0;
    }
    memset(sum->whole_sums, 0, sum->width * sizeof *sum->whole_sums);
    kernels->add_rows(sum->rows, sum->whole_weights, count, sum->width, sum->whole_sums);
    for (int i = 0; i < sum->width; i++)
        out[i] = sum->whole_sums[i] * (1 / gain);
}
