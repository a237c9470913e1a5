/* The kernels in plain C: the reference for the other levels. */
#include "core/kernels/keypoint_loops.h"
#include "core/kernels/plain_loops.h"

#include <math.h>
#include <string.h>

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

static int list_marked(const uint8_t *marks, int count, uint16_t *indices)
{
    int listed = 0;
    for (int first = 0; first < count; first += LANES) {
        uint32_t mask = 0;
        for (int i = 0; i < LANES; i += 8) {
            uint64_t eight;
            memcpy(&eight, marks + first + i, sizeof eight);
            mask |= (uint32_t)(eight * 0x0102040810204080 >> 56) << i; /* byte k to bit 56 + k */
        }
        for (; mask; mask &= mask - 1)
            indices[listed++] = first + __builtin_ctz(mask);
    }
    return listed;
}

static void integrate(const int16_t *restrict across, const int16_t *restrict down, int count,
                      const uint16_t *restrict above, uint16_t *restrict sums)
{
    for (int x = 0; x < count; x++)
        share_gradient(across[x], down[x], (int16_t *)sums + x * ORIENTATIONS, 1);
    orientation_sums running = {0}, *row = (orientation_sums *)sums;
#pragma GCC unroll 4
    for (int x = 0; x < count; x++) {
        running += row[x];
        row[x] = running + ((const orientation_sums *)above)[x];
    }
}

/* Counts bits by adding ever wider fields side by side (SWAR), for LANES columns at once. */
static void hamming(const uint8_t *rows, int row_count, const uint8_t *columns, int column_count,
                    uint8_t *restrict distances)
{
    enum { WORDS = HAMMING_BYTES / 4 };
    const int stride = ROUND_UP(column_count, LANES);
    for (int first = 0; first < column_count; first += LANES) {
        uint32_t theirs[WORDS][LANES], ours[WORDS];
        for (int j = 0; j < LANES; j++)
            for (int w = 0; w < WORDS; w++)
                memcpy(&theirs[w][j],
                       columns + MIN(first + j, column_count - 1) * HAMMING_BYTES + 4 * w, 4);
        for (int i = 0; i < row_count; i++) {
            memcpy(ours, rows + i * HAMMING_BYTES, sizeof ours);
            for (int j = 0; j < LANES; j++) {
                uint32_t bytes = 0;
                for (int w = 0; w < WORDS; w += 2) {
                    uint32_t a = ours[w] ^ theirs[w][j], b = ours[w + 1] ^ theirs[w + 1][j];
                    a -= a >> 1 & 0x55555555;
                    b -= b >> 1 & 0x55555555;
                    uint32_t nibbles = (a & 0x33333333) + (a >> 2 & 0x33333333) + (b & 0x33333333) +
                                       (b >> 2 & 0x33333333);
                    bytes += (nibbles & 0x0f0f0f0f) + (nibbles >> 4 & 0x0f0f0f0f);
                }
                bytes += bytes >> 16;
                int16_t distance = (bytes & 0xff) + (bytes >> 8 & 0xff);
                distances[i * stride + first + j] = MIN(distance, UINT8_MAX);
            }
        }
    }
}

void kernels_use_portable(struct kernels *kernels)
{
    use_plain_loops(kernels);
    use_keypoint_loops(kernels);
    kernels->pool = pool;
    kernels->describe = describe;
    kernels->dots = dots;
    kernels->best = best;
    kernels->add_rows = add_rows;
    kernels->list_marked = list_marked;
    kernels->integrate = integrate;
    kernels->hamming = hamming;
}
