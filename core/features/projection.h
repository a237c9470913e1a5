/* From a histogram x to its embedding: kernel PCA, then whitening, folded into one matrix.
 *
 * With the χ² kernel, k(x, y) = Σ 2xy / (x + y), the embedding is W A^T k(x), where k(x) compares x
 * with every exemplar. The Hellinger kernel, Σ sqrt(xy), is a plain dot product of square roots, so
 * the exemplars fold into the matrix as well: it has a row for each bin, and only the rows of the
 * bins that a frame fills are read. */
#pragma once

#include "core/base/arena.h"
#include "core/features/pyramid.h"
#include "core/kernels/kernels.h"

enum kernel { KERNEL_CHI2, KERNEL_HELLINGER };

struct projection {
    enum kernel kernel;
    int bin_count;
    int width;     /* the embedding's size, padded with zeros to whole lanes */
    float *offset; /* subtracted last */

    int exemplar_count;  /* for χ² */
    uint16_t *exemplars; /* their counts, by bin and then exemplar */
    float *weights;      /* a row for each exemplar */

    int8_t *rows; /* for Hellinger: a row for each bin */
    float *row_scales;
};

/* k(x) for the χ² kernel. The histogram's region is as large as the exemplars'. */
void projection_compare(const struct projection *projection, const struct kernels *kernels,
                        const struct histogram *histogram, float *similarities);

/* Scratch memory for one thread. It borrows the projection and the kernels, and lives as long as
 * the arena. NULL when that has failed. */
struct projector *projector_new(const struct projection *projection, const struct kernels *kernels,
                                struct arena *arena);

/* Writes `width` values. */
void projector_embed(struct projector *projector, const struct histogram *histogram,
                     float *embedding);
