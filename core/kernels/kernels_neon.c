#include "core/base/numbers.h"
#include "core/kernels/levels.h"

#include <arm_neon.h>
#include <string.h>

static inline int32x4_t pool_plane(const int16_t *plane, int16x8x2_t taps)
{
    int16x8_t low = vld1q_s16(plane), high = vld1q_s16(plane + 8);
    int32x4_t sums = vmull_s16(vget_low_s16(low), vget_low_s16(taps.val[0]));
    sums = vmlal_high_s16(sums, low, taps.val[0]);
    sums = vmlal_s16(sums, vget_low_s16(high), vget_low_s16(taps.val[1]));
    return vmlal_high_s16(sums, high, taps.val[1]);
}

static void pool(const int16_t *planes, int stride, const struct pooling *pooling, int count,
                 float *cells)
{
    int16x8x2_t taps = vld1q_s16_x2(pooling->taps);
    for (int c = 0; c < count; c++, planes += pooling->cell_size)
        for (int o = 0; o < ORIENTATIONS; o += 4, cells += 4) {
            int32x4_t sums[4];
            for (int i = 0; i < 4; i++)
                sums[i] = pool_plane(planes + (o + i) * stride, taps);
            int32x4_t whole =
                vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3]));
            float32x4_t values = vmulq_f32(vcvtq_f32_s32(whole), vld1q_f32(pooling->gains + o));
            vst1q_f32(cells, pooling->root ? vsqrtq_f32(values) : values);
        }
}

static inline int16x4_t describe_four(const float *values, float ceiling, float scale)
{
    float32x4_t cut = vminq_f32(vld1q_f32(values), vdupq_n_f32(ceiling));
    return vqmovn_s32(vcvtnq_s32_f32(vmulq_n_f32(cut, scale)));
}

static void describe(const float *cells, int stride, int step, const float *ceilings,
                     const float *scales, int count, uint8_t *descriptors)
{
    for (int p = 0; p < count; p++, cells += step) {
        float ceiling = ceilings[p], scale = scales[p];
        for (int row = 0; row < PATCH_CELLS; row++)
            for (int c = 0; c < PATCH_CELLS; c++, descriptors += ORIENTATIONS) {
                const float *cell = cells + row * stride + c * ORIENTATIONS;
                int16x8_t values = vcombine_s16(describe_four(cell, ceiling, scale),
                                                describe_four(cell + 4, ceiling, scale));
                vst1_s8((int8_t *)descriptors, vqmovn_s16(values));
            }
    }
}

/* Sums may wrap in 16 bits, so no product needs widening twice. */
static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *scores)
{
    int16x8_t sums[16] = {0};
    for (int e = 0; e < size; e += DOT_GROUP) {
        int32_t bytes;
        memcpy(&bytes, vector + e, sizeof bytes);
        int8x16_t group = vreinterpretq_s8_s32(vdupq_n_s32(bytes));
        for (int i = 0; i < 16; i += 2, weights += 16) {
            int8x16_t columns = vld1q_s8(weights);
            sums[i] = vmlal_s8(sums[i], vget_low_s8(columns), vget_low_s8(group));
            sums[i + 1] = vmlal_high_s8(sums[i + 1], columns, group);
        }
    }
    for (int i = 0; i < 4; i++) {
        const int16x8_t *parts = sums + 4 * i;
        int16x8_t whole =
            vpaddq_s16(vpaddq_s16(parts[0], parts[1]), vpaddq_s16(parts[2], parts[3]));
        vst1q_s16(scores + 8 * i, vaddq_s16(whole, vld1q_s16(biases + 8 * i)));
    }
}

#include "core/kernels/dots_driver.h"

static void best(const int16_t *scores, int count, int columns, uint8_t *winners)
{
    for (int v = 0; v < count; v++, scores += columns) {
        int16x8_t tops = vld1q_s16(scores);
        for (int c = 8; c < columns; c += 8)
            tops = vmaxq_s16(tops, vld1q_s16(scores + c));
        int16x8_t top = vdupq_n_s16(vmaxvq_s16(tops));
        uint16x8_t column = {0, 1, 2, 3, 4, 5, 6, 7}, first = vdupq_n_u16(UINT16_MAX);
        for (int c = 0; c < columns; c += 8, column = vaddq_u16(column, vdupq_n_u16(8)))
            first = vminq_u16(first, vornq_u16(column, vceqq_s16(vld1q_s16(scores + c), top)));
        winners[v] = vminvq_u16(first);
    }
}

static void add_rows(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *sums)
{
    for (int r = 0; r < count; r += ROW_GROUP) {
        const int8_t *group[ROW_GROUP] = {rows[r], rows[r + 1], rows[r + 2], rows[r + 3]};
        const int8_t *const *ahead = rows + MIN(r + 2 * ROW_GROUP, count - ROW_GROUP);
        for (int i = 0; i < width; i += 16) {
            __builtin_prefetch(ahead[i / 16 % ROW_GROUP] + (i & ~63));
            int32x4x4_t sum = vld1q_s32_x4(sums + i);
            for (int g = 0; g < ROW_GROUP; g++) {
                int8x16_t bytes = vld1q_s8(group[g] + i);
                int16x8_t low = vmovl_s8(vget_low_s8(bytes)), high = vmovl_high_s8(bytes);
                sum.val[0] = vmlal_n_s16(sum.val[0], vget_low_s16(low), weights[r + g]);
                sum.val[1] = vmlal_high_n_s16(sum.val[1], low, weights[r + g]);
                sum.val[2] = vmlal_n_s16(sum.val[2], vget_low_s16(high), weights[r + g]);
                sum.val[3] = vmlal_high_n_s16(sum.val[3], high, weights[r + g]);
            }
            vst1q_s32_x4(sums + i, sum);
        }
    }
}

/* Pairwise additions sum the counts of 8 columns together. */
static void hamming(const uint8_t *rows, int row_count, const uint8_t *columns, int column_count,
                    uint8_t *distances)
{
    const int stride = ROUND_UP(column_count, LANES);
    for (int first = 0; first < stride; first += 8) {
        uint8x16x2_t theirs[8];
        for (int j = 0; j < 8; j++)
            theirs[j] = vld1q_u8_x2(columns + MIN(first + j, column_count - 1) * HAMMING_BYTES);
        for (int i = 0; i < row_count; i++) {
            uint8x16x2_t ours = vld1q_u8_x2(rows + i * HAMMING_BYTES);
            uint8x16_t counts[8];
            for (int j = 0; j < 8; j++)
                counts[j] = vaddq_u8(vcntq_u8(veorq_u8(ours.val[0], theirs[j].val[0])),
                                     vcntq_u8(veorq_u8(ours.val[1], theirs[j].val[1])));
            for (int left = 4; left > 0; left /= 2)
                for (int j = 0; j < left; j++)
                    counts[j] = vpaddq_u8(counts[2 * j], counts[2 * j + 1]);
            vst1_u8(distances + i * stride + first, vqmovn_u16(vpaddlq_u8(counts[0])));
        }
    }
}

void kernels_use_neon(struct kernels *kernels)
{
    kernels->pool = pool;
    kernels->describe = describe;
    kernels->dots = dots;
    kernels->best = best;
    kernels->add_rows = add_rows;
    kernels->hamming = hamming;
}
