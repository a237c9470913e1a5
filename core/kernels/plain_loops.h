/* The kernels that compilers vectorise well. They are written once, and compiled again by each
 * level that has wider registers. On arm64 the portable build of them is already NEON. */
#pragma once

#include "core/kernels/gradient_shares.h"
#include "core/kernels/levels.h"
#include "core/kernels/registers.h"

static void blur(const uint8_t *a, const uint8_t *b, const uint8_t *c, int count,
                 uint8_t *restrict out)
{
    for (int i = 0; i < count; i++)
        out[i] = (uint16_t)(a[i] + 2 * b[i] + c[i] + 2) >> 2;
}

/* With a running sum S of the n rows g, and the running sum R of S, both halves of the triangle
 * come without a multiplication a row: R = sum (n - i) g[i], and n S - R = sum i g[i]. */
static void orient(const uint8_t *const *rows, int count, int stride, int width,
                   int16_t *restrict carried, int16_t *restrict planes, int plane_stride)
{
    enum { STEP = sizeof(shorts) / sizeof(int16_t) };
    for (int start = 0; start < width; start += LANES, carried += ORIENTATIONS * LANES) {
        _Alignas(LANES) int16_t shares[MAX_CELL_SIZE][ORIENTATIONS * LANES];
        for (int r = 0; r < count; r++) {
            const uint8_t *at = rows[r] + start;
            for (int x = 0; x < LANES; x++)
                share_gradient(at[x + 1] - at[x - 1], at[x + stride] - at[x - stride],
                               shares[r] + x, LANES);
        }
        for (int o = 0; o < ORIENTATIONS; o++) {
            shorts sums[LANES / STEP] = {0}, ramps[LANES / STEP] = {0};
            shorts *plane = (shorts *)(planes + o * plane_stride + start),
                   *kept = (shorts *)(carried + o * LANES);
            for (int r = 0; r < count; r++)
                for (int i = 0; i < LANES / STEP; i++)
                    ramps[i] += sums[i] += ((const shorts *)(shares[r] + o * LANES))[i];
            for (int i = 0; i < LANES / STEP; i++) {
                plane[i] = kept[i] + ramps[i];
                kept[i] = (uint16_t)count * sums[i] - ramps[i];
            }
        }
    }
}

static void narrow(const int16_t *restrict scores, int count, uint8_t *restrict out)
{
    for (int i = 0; i < count; i++) {
        int16_t value = (scores[i] >> NARROW_SHIFT) + NARROW_ZERO;
        out[i] = CLAMP(value, 0, DESCRIPTOR_MAX);
    }
}

static void add_float_rows(const float *restrict rows, const float *restrict weights, int count,
                           int width, float *restrict sums)
{
    int r = 0;
    for (; r + 4 <= count; r += 4, rows += 4 * (size_t)width)
        for (int i = 0; i < width; i++)
            sums[i] = sums[i] + weights[r] * rows[i] + weights[r + 1] * rows[width + i] +
                      weights[r + 2] * rows[2 * width + i] + weights[r + 3] * rows[3 * width + i];
    for (; r < count; r++, rows += width)
        for (int i = 0; i < width; i++)
            sums[i] += weights[r] * rows[i];
}

static void add_chi2(const uint16_t *restrict counts, int width, float count, float weight,
                     float *restrict sums)
{
    for (int i = 0; i < width; i++)
        sums[i] += weight * counts[i] / (counts[i] + count);
}

static inline uint8_t relation(uint8_t centre, uint8_t neighbour)
{
    return (centre > neighbour) + (centre >= neighbour);
}

static void relate(const uint8_t *restrict pixels, const int offsets[4], int count,
                   uint16_t *restrict codes)
{
    const uint8_t *a = pixels + offsets[0], *b = pixels + offsets[1];
    const uint8_t *c = pixels + offsets[2], *d = pixels + offsets[3];
    for (int i = 0; i < count; i++)
        codes[i] = (uint8_t)(27 * relation(pixels[i], a[i]) + 9 * relation(pixels[i], b[i]) +
                             3 * relation(pixels[i], c[i]) + relation(pixels[i], d[i]));
}

static void use_plain_loops(struct kernels *kernels)
{
    kernels->blur = blur;
    kernels->orient = orient;
    kernels->narrow = narrow;
    kernels->add_float_rows = add_float_rows;
    kernels->add_chi2 = add_chi2;
    kernels->relate = relate;
}
