/* The few BLAS and LAPACK calls that training needs, on row-major matrices of floats. */
#pragma once

#include "core/base/arena.h"

/* Call first. OpenBLAS tries for ever to get its working memory, so this has it take that now, for
 * each thread of a parallel loop, or fails if the address space is too small. */
bool linear_algebra_start(struct error *error);

struct matrix {
    int rows, columns;
    float *values;
};

/* Zeroed. `values` is NULL when the arena has failed. */
struct matrix matrix_new(int rows, int columns, struct arena *arena);

static inline float *matrix_row(const struct matrix *matrix, int row)
{
    return matrix->values + (size_t)row * matrix->columns;
}

/* Writes the mean of A's rows, and those rows less their mean. `out` may be `a`. */
void matrix_centre(const struct matrix *a, const struct matrix *out, float *mean);

/* out = A B, out = A B^T and out = A^T B. */
void matrix_multiply(const struct matrix *a, const struct matrix *b, const struct matrix *out);
void matrix_multiply_by_transpose(const struct matrix *a, const struct matrix *b,
                                  const struct matrix *out);
void matrix_transpose_and_multiply(const struct matrix *a, const struct matrix *b,
                                   const struct matrix *out);

/* out += A A^T, the products of rows; and out += A^T A, the products of columns. */
void matrix_add_gram(const struct matrix *a, const struct matrix *out);
void matrix_add_scatter(const struct matrix *a, const struct matrix *out);

/* The `vectors->rows` largest eigenvalues of a symmetric matrix, which is overwritten, in falling
 * order, and their eigenvectors as rows. */
bool matrix_top_eigenvectors(const struct matrix *symmetric, float *values,
                             const struct matrix *vectors, struct error *error);
