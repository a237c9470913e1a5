/* Logistic regression on a handful of cues. */
#pragma once

#include "core/learn/linear_algebra.h"

enum { MAX_LOGISTIC_CUES = 8 };

/* Fits P(outcome) = 1 / (1 + exp(-weights . cues)), with a row of `cues` for each outcome. The
 * weights start at a prior guess, which holds them with the stiffness `pull`. */
void logistic_fit(const struct matrix *cues, const bool *outcomes, double pull, float *weights);
