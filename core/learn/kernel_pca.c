#include "core/learn/kernel_pca.h"

#include "core/base/numbers.h"
#include "core/base/parallel.h"
#include "core/base/vectors.h"

#include <math.h>

/* Eigenvalues below this share of the largest are rounding error. */
#define LEAST_EIGENVALUE 1e-6f

struct comparison {
    const struct projection *projection;
    const struct kernels *kernels;
    const struct histogram *exemplars;
    const struct matrix *gram;
};

static bool compare_exemplar(void *context, size_t index, int thread, struct error *error)
{
    (void)thread, (void)error;
    const struct comparison *job = context;
    projection_compare(job->projection, job->kernels, &job->exemplars[index],
                       matrix_row(job->gram, index));
    return true;
}

static bool chi2_gram(struct projection *projection, const struct histogram *exemplars,
                      const struct matrix *gram, const struct kernels *kernels,
                      const struct progress *progress, struct arena *arena, struct error *error)
{
    const size_t count = projection->exemplar_count = gram->rows;
    if (!ARENA_ARRAY(arena, projection->exemplars, projection->bin_count * count))
        return arena_check(arena, error);
    for (size_t l = 0; l < count; l++)
        for (int e = 0; e < exemplars[l].size; e++) {
            const struct histogram_entry *entry = &exemplars[l].entries[e];
            projection->exemplars[entry->bin * count + l] = (uint16_t)entry->count;
        }
    struct comparison job = {projection, kernels, exemplars, gram};
    return parallel_for(count, compare_exemplar, &job, progress, "Comparing exemplars", error);
}

/* Fills `roots` with the exemplars' square roots, less the mean of the tour's own. */
static void hellinger_gram(const struct histogram *exemplars, int outliers,
                           const struct matrix *roots, float *centre, const struct matrix *gram)
{
    for (int l = 0; l < roots->rows; l++)
        for (int e = 0; e < exemplars[l].size; e++) {
            const struct histogram_entry *entry = &exemplars[l].entries[e];
            matrix_row(roots, l)[entry->bin] = sqrtf(entry->count * entry->unit);
        }
    const struct matrix own = {roots->rows - outliers, roots->columns, roots->values};
    matrix_centre(&own, &own, centre);
    for (int l = own.rows; l < roots->rows; l++)
        for (int bin = 0; bin < roots->columns; bin++)
            matrix_row(roots, l)[bin] -= centre[bin];
    matrix_add_gram(roots, gram);
}

/* A, with a row for each exemplar and zeros in the columns past `*dimensions`. */
static bool find_coefficients(const struct matrix *gram, int *dimensions, struct matrix *a,
                              struct arena *arena, struct arena *scratch, struct error *error)
{
    struct matrix vectors = matrix_new(MIN(*dimensions, gram->rows), gram->rows, scratch);
    float *values = arena_take(scratch, vectors.rows, sizeof *values);
    if (!arena_check(scratch, error) || !matrix_top_eigenvectors(gram, values, &vectors, error))
        return false;
    int kept = 0;
    while (kept < vectors.rows && values[kept] > LEAST_EIGENVALUE * MAX(values[0], 1))
        kept++;
    if (!kept)
        return fail(error, "all the frames look the same, so there is nothing to learn");
    *dimensions = kept;
    *a = matrix_new(gram->rows, ROUND_UP(kept, LANES), arena);
    for (int l = 0; a->values && l < a->rows; l++)
        for (int c = 0; c < kept; c++)
            matrix_row(a, l)[c] = matrix_row(&vectors, c)[l] / sqrtf(values[c]);
    return arena_check(arena, error);
}

/* Completes a projection with its matrix. The χ² form borrows it; the other keeps it in 8 bits. */
static bool set_matrix(struct projection *projection, const struct matrix *matrix,
                       const float *centre, struct arena *arena, struct error *error)
{
    const size_t width = projection->width = matrix->columns;
    ARENA_ARRAY(arena, projection->offset, width);
    if (projection->kernel == KERNEL_CHI2) {
        projection->weights = matrix->values;
        return arena_check(arena, error);
    }
    ARENA_ARRAY(arena, projection->rows, matrix->rows * width);
    ARENA_ARRAY(arena, projection->row_scales, matrix->rows);
    if (!arena_check(arena, error))
        return false;
    for (int bin = 0; bin < matrix->rows; bin++) {
        int8_t *row = projection->rows + bin * width;
        projection->row_scales[bin] = vector_quantise(matrix_row(matrix, bin), width, row, 1);
        /* From the rounded row, so that its error meets only a frame's difference from the mean. */
        for (size_t i = 0; i < width; i++)
            projection->offset[i] += centre[bin] * projection->row_scales[bin] * row[i];
    }
    return true;
}

static bool learn_hellinger_basis(struct kernel_pca *pca, const struct histogram *exemplars,
                                  int outliers, const struct matrix *gram, struct arena *arena,
                                  struct arena *scratch, struct error *error)
{
    const int bins = pca->projection.bin_count;
    struct matrix roots = matrix_new(gram->rows, bins, scratch), a = {0};
    ARENA_ARRAY(arena, pca->centre, bins);
    if (!arena_check(scratch, error) || !arena_check(arena, error))
        return false;
    hellinger_gram(exemplars, outliers, &roots, pca->centre, gram);
    if (!find_coefficients(gram, &pca->dimensions, &a, scratch, scratch, error))
        return false;
    pca->basis = matrix_new(bins, a.columns, arena);
    if (!arena_check(arena, error))
        return false;
    matrix_transpose_and_multiply(&roots, &a, &pca->basis);
    return true;
}

bool kernel_pca_learn(struct kernel_pca *pca, const struct recipe *recipe,
                      const struct histogram *exemplars, int count, int outliers,
                      const struct kernels *kernels, const struct progress *progress,
                      struct arena *arena, struct error *error)
{
    *pca = (struct kernel_pca){.dimensions = recipe->dimensions,
                               .projection = {.kernel = recipe->kernel,
                                              .bin_count = features_bin_count(&recipe->features)}};
    const bool chi2 = recipe->kernel == KERNEL_CHI2;
    struct arena scratch = {0};
    struct matrix gram = matrix_new(count, count, &scratch);
    bool ok =
        arena_check(&scratch, error) &&
        (!chi2 || chi2_gram(&pca->projection, exemplars, &gram, kernels, progress, arena, error));
    progress_report(progress, "Kernel PCA", 0, 1);
    ok = ok &&
         (chi2 ? find_coefficients(&gram, &pca->dimensions, &pca->basis, arena, &scratch, error)
               : learn_hellinger_basis(pca, exemplars, outliers, &gram, arena, &scratch, error)) &&
         set_matrix(&pca->projection, &pca->basis, pca->centre, arena, error);
    progress_report(progress, "Kernel PCA", ok, 1);
    arena_free(&scratch);
    return ok;
}

bool kernel_pca_fold(const struct kernel_pca *pca, const struct matrix *transform,
                     struct projection *projection, struct arena *arena, struct error *error)
{
    struct matrix folded = matrix_new(pca->basis.rows, transform->columns, arena);
    if (!arena_check(arena, error))
        return false;
    matrix_multiply(&pca->basis, transform, &folded);
    *projection = pca->projection;
    return set_matrix(projection, &folded, pca->centre, arena, error);
}
