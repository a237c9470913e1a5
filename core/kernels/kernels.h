/* The hot loops. Every level gives the same bits as the portable one, so a model behaves alike on
 * every processor. */
#pragma once

#include "core/kernels/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    ORIENTATIONS = 8,
    PATCH_CELLS = 4, /* along one side */
    DESCRIPTOR_SIZE = PATCH_CELLS * PATCH_CELLS * ORIENTATIONS,
    DESCRIPTOR_MAX = 127,
    POOL_TAPS = 16,
    LANES = 32, /* widths that say "whole lanes" are multiples of this */
    NARROW_SHIFT = 8,
    NARROW_ZERO = 64,
    DOT_GROUP = 4,
    ROW_GROUP = 4,
};

/* Weights that turn ORIENTATIONS planes of column sums into cells. */
struct pooling {
    int16_t taps[POOL_TAPS];
    float gains[ORIENTATIONS];
    int cell_size;
    bool root; /* take the square root of each result */
};

/* `columns` weight vectors (whole lanes) of `size` elements (whole lanes too), in the order
 * of dot_matrix_index(). */
struct dot_matrix {
    int size, columns;
    int8_t *weights;
    int16_t *biases;
};

static inline size_t dot_matrix_index(int size, int column, int element)
{
    size_t group = (size_t)(column / LANES) * (size / DOT_GROUP) + element / DOT_GROUP;
    return (group * LANES + column % LANES) * DOT_GROUP + element % DOT_GROUP;
}

struct kernels {
    /* out = (a + 2b + c) / 4, rounded. */
    void (*blur)(const uint8_t *a, const uint8_t *b, const uint8_t *c, int count, uint8_t *out);

    /* Splits the gradients of `width` pixels (whole lanes) between their two nearest orientations.
     * With g the share of orientation o: sums[o][x] += g, and then ramps[o][x] += sums[o][x]. Rows
     * are `stride` apart, and row[-1] and row[width] are read. */
    void (*orient)(const uint8_t *row, int stride, int width, int16_t *sums, int16_t *ramps);

    /* cells[c][o] = gains[o] * the sum over t of taps[t] * planes[o * stride + c * cell_size + t]
     */
    void (*pool)(const int16_t *planes, int stride, const struct pooling *pooling, int count,
                 float *cells);

    /* Descriptor p is the PATCH_CELLS rows, `stride` floats apart, at cells + p * step: each value
     * is cut at ceilings[p], multiplied by scales[p], rounded, and cut at DESCRIPTOR_MAX. */
    void (*describe)(const float *cells, int stride, int step, const float *ceilings,
                     const float *scales, int count, uint8_t *descriptors);

    /* scores[v][c] = biases[c] + vectors[v] . column c, modulo 2^16, for elements up to 127. With
     * `choices`, vector v meets matrix number choices[v] of those stored one after another. */
    void (*dots)(const uint8_t *vectors, int count, const struct dot_matrix *matrix,
                 const uint8_t *choices, int16_t *scores);

    /* out = (scores >> NARROW_SHIFT) + NARROW_ZERO, kept within 0 to DESCRIPTOR_MAX. */
    void (*narrow)(const int16_t *scores, int count, uint8_t *out);

    /* The first column with the highest score, in each row of at most 256 columns (whole lanes). */
    void (*best)(const int16_t *scores, int count, int columns, uint8_t *winners);

    /* sums += weights[r] * rows[r], for `count` rows (a multiple of ROW_GROUP) of `width` (whole
     * lanes). */
    void (*add_rows)(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *sums);

    /* sums += weights[r] * row r, for `count` adjacent rows of `width`, in that order. */
    void (*add_float_rows)(const float *rows, const float *weights, int count, int width,
                           float *sums);

    /* sums += weight * counts / (counts + count), where count > 0. */
    void (*add_chi2)(const uint16_t *counts, int width, float count, float weight, float *sums);

    /* Each pixel's relations (<, =, >) to the pixels at four offsets, as a number in base 3. */
    void (*relate)(const uint8_t *pixels, const int offsets[4], int count, uint16_t *codes);
};

struct kernels kernels_at(enum cpu_level level);

/* The kernels of cpu_level_chosen(). */
bool kernels_choose(struct kernels *kernels, struct error *error);
