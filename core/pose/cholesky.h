/* The small symmetric systems of Gauss-Newton and the Kalman filter. The daemon loads no LAPACK. */
#pragma once

#include <stdbool.h>

enum { MAX_UNKNOWNS = 12 };

/* Inverts a symmetric `size` x `size` matrix, of which the lower triangle is read. False unless it
 * is positive definite. `inverse` may be `matrix`. */
bool cholesky_invert(const double *matrix, int size, double *inverse);

/* out = matrix * vector, for the same kind of matrix. */
void square_multiply(const double *matrix, const double *vector, int size, double *out);
