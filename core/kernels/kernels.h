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
    MAX_CELL_SIZE = 8,
    POOL_TAPS = 2 * MAX_CELL_SIZE,
    LANES = 32, /* widths that say "whole lanes" are multiples of this */
    NARROW_SHIFT = 8,
    NARROW_ZERO = 64,
    DOT_GROUP = 4,
    ROW_GROUP = 4,
    TURN_BITS = 6,
    HAMMING_BYTES = 32,
    NEAR_SIGNATURE_BITS = 3,
};

/* A value for each orientation, with the compiler's vector arithmetic. */
typedef uint16_t orientation_sums __attribute__((vector_size(2 * ORIENTATIONS), aligned(2)));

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

/* An entry of an inverted file. */
struct posting {
    uint16_t slot, signature;
};

/* distances[i * ROUND_UP(column_count, LANES) + j] is the Hamming distance, cut at 255, between
 * bit string i of `rows` and j of `columns`. Each has HAMMING_BYTES. The last column fills its row.
 */
typedef void hamming_kernel(const uint8_t *rows, int row_count, const uint8_t *columns,
                            int column_count, uint8_t *distances);

struct kernels {
    /* out = (a + 2b + c) / 4, rounded. */
    void (*blur)(const uint8_t *a, const uint8_t *b, const uint8_t *c, int count, uint8_t *out);

    /* Sums the gradients of `width` columns (whole lanes) under a triangular window, by
     * orientation. With g[i] the shares in row i of `count`, planes[o * plane_stride + x] becomes
     * the sum of (count - i) g[i], plus the last call's sum of i g[i], which `carried` holds.
     * Gradients read one pixel to each side, and `stride` above and below. */
    void (*orient)(const uint8_t *const *rows, int count, int stride, int width, int16_t *carried,
                   int16_t *planes, int plane_stride);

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

    /* The filter 1 4 6 4 1 down five rows, and then along its sums, of which it reads two more at
     * each end. `out` is in sixteenths of a grey level. */
    void (*binomial_down)(const uint8_t *const rows[5], int count, uint16_t *sums);
    void (*binomial_across)(const uint16_t *sums, int count, int16_t *out);

    /* |det H| at `count` pixels of an image whose rows are `width` apart. */
    void (*hessian_response)(const int16_t *pixels, int width, int count, float *response);

    /* 1 where a value is at least `least` and the greatest of its 3x3 neighbourhood, else 0. A tie
     * goes to the first. */
    void (*mark_maxima)(const float *values, int width, int count, float least, uint8_t *marks);

    /* Lists where `count` marks (whole lanes) are 1, not 0, and returns how many are. It may write
     * junk, but within `count` indices. */
    int (*list_marked)(const uint8_t *marks, int count, uint16_t *indices);

    /* The central differences at rows[1], divided by 8, along axes turned by the angle whose cosine
     * and sine have TURN_BITS binary places. */
    void (*turned_gradients)(const int16_t *const rows[3], int count, int16_t cosine, int16_t sine,
                             int16_t *across, int16_t *down);

    /* A row of `count` pixels (a multiple of 16) of an integral image, modulo 2^16:
     * sums[x][o] = above[x][o] + the shares of orientation o in the gradients 0 to x. */
    void (*integrate)(const int16_t *across, const int16_t *down, int count, const uint16_t *above,
                      uint16_t *sums);

    /* These three take DESCRIPTOR_SIZE values, by cell and then orientation. The first divides each
     * by the average of its cell's mean and the mean of all. */
    void (*normalise_cells)(const uint16_t *cells, float *amounts);

    /* Two bits for each, above `low` and above `high`, so that Hamming distance counts steps. */
    void (*thermometer_code)(const float *amounts, float low, float high, uint8_t *bits);

    /* The Walsh-Hadamard transform of 128 sqrt(amounts). It fits if they average under 2. */
    void (*root_hadamard)(const float *amounts, int16_t *coefficients);

    hamming_kernel *hamming;

    /* 1 where a signature differs from this one in at most NEAR_SIGNATURE_BITS, else 0. */
    void (*mark_near)(const struct posting *postings, int count, uint16_t signature,
                      uint8_t *marks);
};

struct kernels kernels_at(enum cpu_level level);

/* The kernels of cpu_level_chosen(). */
bool kernels_choose(struct kernels *kernels, struct error *error);
