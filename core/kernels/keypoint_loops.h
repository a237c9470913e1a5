/* The keypoints' kernels that compilers vectorise well; see plain_loops.h. */
#pragma once

#include "core/base/numbers.h"
#include "core/kernels/hessian.h"
#include "core/kernels/levels.h"

#include <math.h>

static void binomial_down(const uint8_t *const rows[5], int count, uint16_t *restrict sums)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    for (int i = 0; i < count; i++)
        sums[i] = a[i] + e[i] + 4 * (b[i] + d[i]) + 6 * c[i];
}

static void binomial_across(const uint16_t *restrict sums, int count, int16_t *restrict out)
{
    for (int i = 0; i < count; i++) {
        uint16_t sum = sums[i - 2] + sums[i + 2] + 4 * (sums[i - 1] + sums[i + 1]) + 6 * sums[i];
        out[i] = sum >> 4;
    }
}

static void hessian_response(const int16_t *restrict pixels, int width, int count,
                             float *restrict response)
{
    for (int i = 0; i < count; i++)
        response[i] = fabsf((float)hessian_determinant(hessian_at(pixels + i, width)));
}

static void mark_maxima(const float *restrict values, int width, int count, float least,
                        uint8_t *restrict marks)
{
    const float *above = values - width, *below = values + width;
    for (int i = 0; i < count; i++) {
        float before = MAX(MAX(above[i - 1], above[i]), MAX(above[i + 1], values[i - 1]));
        float after = MAX(MAX(below[i - 1], below[i]), MAX(below[i + 1], values[i + 1]));
        marks[i] = (values[i] > before) & (values[i] >= MAX(after, least));
    }
}

static void turned_gradients(const int16_t *const rows[3], int count, int16_t cosine, int16_t sine,
                             int16_t *restrict across, int16_t *restrict down)
{
    const int16_t *above = rows[0], *row = rows[1], *below = rows[2], half = 1 << (TURN_BITS - 1);
    for (int x = 0; x < count; x++) {
        int16_t dx = (int16_t)(row[x + 1] - row[x - 1] + 4) >> 3;
        int16_t dy = (int16_t)(below[x] - above[x] + 4) >> 3;
        across[x] = (int16_t)(cosine * dx + sine * dy + half) >> TURN_BITS;
        down[x] = (int16_t)(cosine * dy - sine * dx + half) >> TURN_BITS;
    }
}

static void normalise_cells(const uint16_t *restrict cells, float *restrict amounts)
{
    enum { CELLS = PATCH_CELLS * PATCH_CELLS };
    int cell_totals[CELLS], total = 1;
    float scales[CELLS];
#pragma GCC unroll 1 /* unrolled, short loops are not vectorised */
    for (int cell = 0; cell < CELLS; cell++) {
        cell_totals[cell] = 0;
        for (int o = 0; o < ORIENTATIONS; o++)
            cell_totals[cell] += cells[cell * ORIENTATIONS + o];
        total += cell_totals[cell];
    }
#pragma GCC unroll 1
    for (int cell = 0; cell < CELLS; cell++)
        scales[cell] = 2.0f * DESCRIPTOR_SIZE / (float)(total + CELLS * cell_totals[cell]);
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        amounts[i] = cells[i];
    for (int cell = 0; cell < CELLS; cell++)
#pragma GCC unroll 1
        for (int o = 0; o < ORIENTATIONS; o++)
            amounts[cell * ORIENTATIONS + o] *= scales[cell];
}

static void thermometer_code(const float *restrict amounts, float low, float high,
                             uint8_t *restrict bits)
{
    for (int i = 0; i < HAMMING_BYTES; i++) {
        int code = 0;
        for (int part = 0; part < 4; part++) {
            float amount = amounts[part * HAMMING_BYTES + i];
            code |= (-(amount > low) & 1 << 2 * part) | (-(amount > high) & 2 << 2 * part);
        }
        bits[i] = code;
    }
}

/* In the constant-geometry form of the fast transform all seven passes are this one. */
static inline void butterflies(const int16_t *restrict from, int16_t *restrict to)
{
    for (int i = 0; i < DESCRIPTOR_SIZE / 2; i++) {
        to[2 * i] = from[i] + from[i + DESCRIPTOR_SIZE / 2];
        to[2 * i + 1] = from[i] - from[i + DESCRIPTOR_SIZE / 2];
    }
}

static void root_hadamard(const float *restrict amounts, int16_t *restrict coefficients)
{
    int16_t values[DESCRIPTOR_SIZE];
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        values[i] = 128 * sqrtf(amounts[i]);
    butterflies(values, coefficients);
    for (int pass = 1; pass < 7; pass += 2) {
        butterflies(coefficients, values);
        butterflies(values, coefficients);
    }
}

static void mark_near(const struct posting *restrict postings, int count, uint16_t signature,
                      uint8_t *restrict marks)
{
    for (int i = 0; i < count; i++) {
        uint16_t differing = postings[i].signature ^ signature;
        for (int bit = 0; bit < NEAR_SIGNATURE_BITS; bit++)
            differing &= differing - 1;
        marks[i] = !differing;
    }
}

static void use_keypoint_loops(struct kernels *kernels)
{
    kernels->binomial_down = binomial_down;
    kernels->binomial_across = binomial_across;
    kernels->hessian_response = hessian_response;
    kernels->mark_maxima = mark_maxima;
    kernels->turned_gradients = turned_gradients;
    kernels->normalise_cells = normalise_cells;
    kernels->thermometer_code = thermometer_code;
    kernels->root_hadamard = root_hadamard;
    kernels->mark_near = mark_near;
}
