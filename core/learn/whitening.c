#include "core/learn/whitening.h"

#include "core/base/numbers.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

bool whitening_learn(struct whitening *whitening, const struct matrix *scatter,
                     const struct recipe *recipe, int dimensions, struct arena *arena,
                     struct error *error)
{
    whitening->directions = matrix_new(scatter->rows, scatter->rows, arena);
    ARENA_ARRAY(arena, whitening->variances, scatter->rows);
    if (!arena_check(arena, error) ||
        !matrix_top_eigenvectors(scatter, whitening->variances, &whitening->directions, error))
        return false;
    const float mean = vector_sum(whitening->variances, dimensions) / dimensions;
    for (int d = 0; recipe->tangent_scale == TANGENTS_NORMALISED && mean > 0 && d < scatter->rows;
         d++)
        whitening->variances[d] /= mean;
    return true;
}

bool whitening_matrix(const struct whitening *whitening, double gamma, const struct matrix *out,
                      struct error *error)
{
    struct arena scratch = {0};
    struct matrix halves = matrix_new(out->rows, out->rows, &scratch);
    if (!arena_check(&scratch, error))
        return false;
    for (int d = 0; d < halves.rows; d++) {
        float gain = pow(1 - gamma + gamma * MAX(whitening->variances[d], 0), -0.25);
        for (int i = 0; i < halves.columns; i++)
            matrix_row(&halves, d)[i] = gain * matrix_row(&whitening->directions, d)[i];
    }
    memset(out->values, 0, (size_t)out->rows * out->columns * sizeof(float));
    matrix_add_scatter(&halves, out);
    arena_free(&scratch);
    return true;
}
