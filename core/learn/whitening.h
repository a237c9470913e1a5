/* Tangent whitening (steps 6 to 8 of the paper).
 *
 * A tangent is what a change of view does to an embedding. With S the scatter of the tangents,
 * S_γ = (1 - γ) I + γ S, and an SVM trained on S_γ^(-1/2) z pays for every decision that such a
 * change would move. S_γ has the eigenvectors of S, so one decomposition serves every γ. */
#pragma once

#include "core/learn/linear_algebra.h"

struct whitening {
    struct matrix directions; /* the eigenvectors of S, as rows */
    float *variances;
};

/* `scatter` is overwritten. The result lives in `arena`. */
bool whitening_learn(struct whitening *whitening, const struct matrix *scatter, struct arena *arena,
                     struct error *error);

/* Scales S so that its first `dimensions` eigenvalues have the mean 1. */
void whitening_normalise(const struct whitening *whitening, int dimensions);

/* Writes W = S_γ^(-1/2), which is symmetric. */
bool whitening_matrix(const struct whitening *whitening, double gamma, const struct matrix *out,
                      struct error *error);
