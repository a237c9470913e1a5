/* The kernels in plain C: the reference for the other levels. */
#include "core/kernels/keypoint_loops.h"
#include "core/kernels/plain_loops.h"

#include <math.h>
#include <string.h>

static void pool(const int16_t *planes, int stride, const struct pooling *pooling, int count,
                 float *restrict cells)
{
    for (int c = 0; c < count; c++, planes += pooling->cell_size)
        for (int o = 0; o < ORIENTATIONS; o++) {
            int32_t sum = 0;
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
            for (int t = 0; t < POOL_TAPS; t++)
                sum += pooling->taps[t] * planes[o * stride + t];
            cells[c * ORIENTATIONS + o] = sum * pooling->gains[o];
        }
    if (pooling->root)
        for (int i = 0; i < count * ORIENTATIONS; i++)
            cells[i] = sqrtf(cells[i]);
}

static void describe(const float *cells, int stride, int step, const float *ceilings,
                     const float *scales, int count, uint8_t *restrict descriptors)
{
    /* Adding 2^23 rounds as lrintf() does, leaves the integer in the low bits, and vectorises. */
    const float shift = 0x1p23f;
    for (int p = 0; p < count; p++, cells += step) {
        const float ceiling = ceilings[p], scale = scales[p];
        for (int row = 0; row < PATCH_CELLS; row++, descriptors += LANES)
            for (int i = 0; i < LANES; i++) {
                float value = MIN(cells[row * stride + i], ceiling) * scale + shift;
                int32_t bits;
                memcpy(&bits, &value, sizeof bits);
                int16_t whole = bits;
                descriptors[i] = MIN(whole, DESCRIPTOR_MAX);
            }
    }
}

/* Read as 16-bit numbers, the weights give their even and odd bytes by shifts alone. */
static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *restrict scores)
{
    shorts sums[LANES / 4] = {0};
    for (int e = 0; e < size; e += DOT_GROUP) {
        uint32_t group;
        memcpy(&group, vector + e, sizeof group);
        const shorts repeated = (shorts)((ints){0} + group);
        const shorts even = repeated & 0xff, odd = repeated >> 8;
        for (int i = 0; i < LANES / 4; i++, weights += 16) {
            const signed_shorts pairs = *(const signed_shorts *)weights;
            sums[i] += even * (shorts)((signed_shorts)((shorts)pairs << 8) >> 8) +
                       odd * (shorts)(pairs >> 8);
        }
    }
    uint16_t halves[2 * LANES];
    memcpy(halves, sums, sizeof halves);
    for (int c = 0; c < LANES; c++)
        scores[c] = (int16_t)(biases[c] + halves[2 * c] + halves[2 * c + 1]);
}

#include "core/kernels/dots_driver.h"

static void best(const int16_t *scores, int count, int columns, uint8_t *winners)
{
    for (int v = 0; v < count; v++, scores += columns) {
        int16_t top = INT16_MIN, first = INT16_MAX;
        for (int c = 0; c < columns; c++)
            top = MAX(top, scores[c]);
        for (int16_t c = 0; c < (int16_t)columns; c++) {
            int16_t here = c | (-(scores[c] != top) & INT16_MAX);
            first = MIN(first, here);
        }
        winners[v] = first;
    }
}

static void add_rows(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *restrict sums)
{
    for (int r = 0; r < count; r += ROW_GROUP) {
        const int16_t *four = weights + r;
        for (int i = 0; i < width; i += 16) {
            int16_t wide[ROW_GROUP]
                        [16]; /* in a step of its own, so that the products stay narrow */
            for (int g = 0; g < ROW_GROUP; g++) {
#pragma GCC unroll 1
                for (int j = 0; j < 16; j++)
                    wide[g][j] = (int16_t)rows[r + g][i + j];
            }
#pragma GCC unroll 1
            for (int j = 0; j < 16; j++)
                sums[i + j] += four[0] * wide[0][j] + four[1] * wide[1][j] + four[2] * wide[2][j] +
                               four[3] * wide[3][j];
        }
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
                uint32_t counts = 0;
                for (int w = 0; w < WORDS; w += 2) {
                    uint32_t a = ours[w] ^ theirs[w][j], b = ours[w + 1] ^ theirs[w + 1][j];
                    a -= a >> 1 & 0x55555555;
                    b -= b >> 1 & 0x55555555;
                    uint32_t nibbles = (a & 0x33333333) + (a >> 2 & 0x33333333) + (b & 0x33333333) +
                                       (b >> 2 & 0x33333333);
                    counts += (nibbles & 0x0f0f0f0f) + (nibbles >> 4 & 0x0f0f0f0f);
                }
                counts += counts >> 16;
                int16_t distance = (counts & 0xff) + (counts >> 8 & 0xff);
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
