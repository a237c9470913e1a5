/* Tangent whitening (steps 6 to 8 of the paper).
 *
 * A tangent is what a change of view does to an embedding. With S the scatter of the tangents,
 * S_γ = (1 - γ) I + γ S, and an SVM trained on S_γ^(-1/2) z pays for every decision that such a
 * change would move. S_γ has the eigenvectors of S, so one decomposition serves every γ. */
#pragma once

#include "core/learn/linear_algebra.h"
#include "core/model/recipe.h"

struct whitening {
    struct matrix directions; /* the eigenvectors of S, as rows */
    float *variances;
};

/* `scatter` is overwritten, and has `dimensions` rows that are not padding. If the recipe
 * normalises its tangents, S is scaled so that their eigenvalues have the mean 1. The result lives
 * in `arena`. */
bool whitening_learn(struct whitening *whitening, const struct matrix *scatter,
                     const struct recipe *recipe, int dimensions, struct arena *arena,
                     struct error *error);

/* Writes W = S_γ^(-1/2), which is symmetric. */
bool whitening_matrix(const struct whitening *whitening, double gamma, const struct matrix *out,
                      struct error *error);
