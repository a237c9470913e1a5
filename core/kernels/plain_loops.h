/* The kernels that compilers vectorise well. They are written once, and compiled again by each
 * level that has wider registers. On arm64 the portable build of them is already NEON. */
#pragma once

#include "core/kernels/gradient_shares.h"
#include "core/kernels/levels.h"

static void blur(const uint8_t *a, const uint8_t *b, const uint8_t *c, int count,
                 uint8_t *restrict out)
{
    for (int i = 0; i < count; i++)
        out[i] = (uint16_t)(a[i] + 2 * b[i] + c[i] + 2) >> 2;
}

static void orient(const uint8_t *restrict row, int stride, int width, int16_t *restrict sums,
                   int16_t *restrict ramps)
{
    for (int start = 0; start < width; start += LANES) {
        const uint8_t *at = row + start;
        int16_t shares[ORIENTATIONS * LANES];
        for (int x = 0; x < LANES; x++)
            share_gradient(at[x + 1] - at[x - 1], at[x + stride] - at[x - stride], shares + x,
                           LANES);
        for (int o = 0; o < ORIENTATIONS; o++) {
            int16_t *sum = sums + o * width + start, *ramp = ramps + o * width + start;
            for (int x = 0; x < LANES; x++)
                ramp[x] += sum[x] += shares[o * LANES + x];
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
