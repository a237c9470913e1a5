/* The kernels in plain C: the reference for the other levels. */
#include "core/kernels/plain_loops.h"

#include <math.h>

static void pool(const int16_t *planes, int stride, const struct pooling *pooling, int count,
                 float *cells)
{
    for (int c = 0; c < count; c++, planes += pooling->cell_size)
        for (int o = 0; o < ORIENTATIONS; o++) {
            int32_t sum = 0;
            for (int t = 0; t < POOL_TAPS; t++)
                sum += pooling->taps[t] * planes[o * stride + t];
            float value = sum * pooling->gains[o];
            *cells++ = pooling->root ? sqrtf(value) : value;
        }
}

static void describe(const float *cells, int stride, int step, const float *ceilings,
                     const float *scales, int count, uint8_t *restrict descriptors)
{
    for (int p = 0; p < count; p++, cells += step)
        for (int row = 0; row < PATCH_CELLS; row++)
            for (int i = 0; i < PATCH_CELLS * ORIENTATIONS; i++) {
                int value = lrintf(MIN(cells[row * stride + i], ceilings[p]) * scales[p]);
                *descriptors++ = MIN(value, DESCRIPTOR_MAX);
            }
}

static void dot_lanes(const uint8_t *vector, int size, const int8_t *weights, const int16_t *biases,
                      int16_t *scores)
{
    uint16_t sums[LANES * DOT_GROUP] = {0};
    for (int e = 0; e < size; e += DOT_GROUP) {
        /* Repeated to the width of a register, the group lets compilers vectorise the products. */
        int16_t repeated[4 * DOT_GROUP];
        for (int i = 0; i < 4 * DOT_GROUP; i++)
            repeated[i] = vector[e + i % DOT_GROUP];
        for (int first = 0; first < LANES * DOT_GROUP; first += 4 * DOT_GROUP)
#pragma GCC unroll 1
            for (int i = 0; i < 4 * DOT_GROUP; i++)
                sums[first + i] += repeated[i] * weights[first + i];
        weights += LANES * DOT_GROUP;
    }
    for (int c = 0; c < LANES; c++) {
        const uint16_t *group = sums + c * DOT_GROUP;
        scores[c] = (int16_t)(biases[c] + group[0] + group[1] + group[2] + group[3]);
    }
}

#include "core/kernels/dots_driver.h"

static void best(const int16_t *scores, int count, int columns, uint8_t *winners)
{
    for (int v = 0; v < count; v++, scores += columns) {
        int32_t top = INT32_MIN;
        for (int c = 0; c < columns; c++)
            top = MAX(top, scores[c] * 256 + (255 - c));
        winners[v] = 255 - (top & 255);
    }
}

static void add_rows(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *restrict sums)
{
    for (int r = 0; r < count; r++) {
        const int8_t *restrict row = rows[r];
        const int16_t weight = weights[r];
        for (int i = 0; i < width; i++)
            sums[i] += weight * row[i];
    }
}

void kernels_use_portable(struct kernels *kernels)
{
    use_plain_loops(kernels);
    kernels->pool = pool;
    kernels->describe = describe;
    kernels->dots = dots;
    kernels->best = best;
    kernels->add_rows = add_rows;
}
