#include "core/learn/linear_algebra.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { LAPACK_BLOCK = 128 };

struct matrix matrix_new(int rows, int columns, struct arena *arena)
{
    return (struct matrix){rows, columns, arena_take(arena, (size_t)rows * columns, sizeof(float))};
}

void matrix_centre(const struct matrix *a, const struct matrix *out, float *mean)
{
    memset(mean, 0, a->columns * sizeof *mean);
    for (int row = 0; row < a->rows; row++)
        for (int column = 0; column < a->columns; column++)
            mean[column] += matrix_row(a, row)[column] / a->rows;
    for (int row = 0; row < a->rows; row++)
        for (int column = 0; column < a->columns; column++)
            matrix_row(out, row)[column] = matrix_row(a, row)[column] - mean[column];
}

static void multiply(const struct matrix *a, enum CBLAS_TRANSPOSE a_form, const struct matrix *b,
                     enum CBLAS_TRANSPOSE b_form, const struct matrix *out)
{
    cblas_sgemm(CblasRowMajor, a_form, b_form, out->rows, out->columns,
                a_form == CblasTrans ? a->rows : a->columns, 1, a->values, a->columns, b->values,
                b->columns, 0, out->values, out->columns);
}

void matrix_multiply(const struct matrix *a, const struct matrix *b, const struct matrix *out)
{
    multiply(a, CblasNoTrans, b, CblasNoTrans, out);
}

void matrix_multiply_by_transpose(const struct matrix *a, const struct matrix *b,
                                  const struct matrix *out)
{
    multiply(a, CblasNoTrans, b, CblasTrans, out);
}

void matrix_transpose_and_multiply(const struct matrix *a, const struct matrix *b,
                                   const struct matrix *out)
{
    multiply(a, CblasTrans, b, CblasNoTrans, out);
}

static void add_square(const struct matrix *a, enum CBLAS_TRANSPOSE form, const struct matrix *out)
{
    cblas_ssyrk(CblasRowMajor, CblasLower, form, out->rows,
                form == CblasTrans ? a->rows : a->columns, 1, a->values, a->columns, 1, out->values,
                out->columns);
    for (int row = 0; row < out->rows; row++)
        for (int column = 0; column < row; column++)
            matrix_row(out, column)[row] = matrix_row(out, row)[column];
}

void matrix_add_gram(const struct matrix *a, const struct matrix *out)
{
    add_square(a, CblasNoTrans, out);
}

void matrix_add_scatter(const struct matrix *a, const struct matrix *out)
{
    add_square(a, CblasTrans, out);
}

bool matrix_top_eigenvectors(const struct matrix *symmetric, float *values,
                             const struct matrix *vectors, struct error *error)
{
    /* A symmetric matrix is its own transpose, so LAPACK's columns are our rows. Divide and conquer
     * finds all the vectors sooner than bisection finds a third of them. */
    int size = symmetric->rows;
    struct arena arena = {0};
    float *rising = arena_take(&arena, size, sizeof *rising);
    /* The sizes that LAPACK documents, and room for its blocks. LAPACKE's own query returns a size
     * as a float, which can round it down past 2^24. */
    const int work_size = 1 + (6 + LAPACK_BLOCK) * size + 2 * size * size,
              index_count = 3 + 5 * size;
    float *work = arena_take(&arena, work_size, sizeof *work);
    lapack_int *indices = arena_take(&arena, index_count, sizeof *indices);
    bool ok = arena_check(&arena, error);
    int status = ok ? LAPACKE_ssyevd_work(LAPACK_COL_MAJOR, 'V', 'L', size, symmetric->values, size,
                                          rising, work, work_size, indices, index_count)
                    : 0;
    if (status)
        ok = fail(error, "the eigendecomposition failed (LAPACK status %d)", status);
    for (int rank = 0; ok && rank < vectors->rows; rank++) {
        values[rank] = rising[size - 1 - rank];
        memcpy(matrix_row(vectors, rank), matrix_row(symmetric, size - 1 - rank),
               size * sizeof(float));
    }
    arena_free(&arena);
    return ok;
}
