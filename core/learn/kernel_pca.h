/* Kernel PCA (steps 2 to 4 of the paper).
 *
 * The Gram matrix K of n exemplar histograms has eigenvectors v with eigenvalues λ. With
 * a = v / sqrt(λ), so that a^T K a = 1, a histogram's coordinate along that component is a^T k(x).
 * The χ² Gram matrix is left uncentred. The Hellinger one is centred, since its embeddings are
 * compared by angle. */
#pragma once

#include "core/base/progress.h"
#include "core/learn/linear_algebra.h"
#include "core/model/recipe.h"

struct kernel_pca {
    int dimensions;               /* m: fewer than asked for, if K has a lower rank */
    struct projection projection; /* to the coordinates z */
    struct matrix basis;          /* the projection's matrix at full precision */
    float *centre;                /* what is subtracted from its input, or NULL */
};

/* Uses the recipe's features, kernel and dimensions. The last `outliers` exemplars add directions,
 * but do not move the centre. The result lives in `arena`. */
bool kernel_pca_learn(struct kernel_pca *pca, const struct recipe *recipe,
                      const struct histogram *exemplars, int count, int outliers,
                      const struct kernels *kernels, const struct progress *progress,
                      struct arena *arena, struct error *error);

/* The projection to z * `transform`. It lives in `arena`, and borrows the exemplars. */
bool kernel_pca_fold(const struct kernel_pca *pca, const struct matrix *transform,
                     struct projection *projection, struct arena *arena, struct error *error);
