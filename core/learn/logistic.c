#include "core/learn/logistic.h"

#include "core/base/numbers.h"
#include "core/base/vectors.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { NEWTON_STEPS = 50 };
#define LONGEST_STEP 0.5 /* a full Newton step can overshoot far from the optimum */

void logistic_fit(const struct matrix *cues, const bool *outcomes, double pull, float *weights)
{
    const int size = cues->columns;
    float prior[MAX_LOGISTIC_CUES];
    memcpy(prior, weights, size * sizeof *weights);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double gradient[MAX_LOGISTIC_CUES], hessian[MAX_LOGISTIC_CUES][MAX_LOGISTIC_CUES] = {0};
        for (int i = 0; i < size; i++) {
            gradient[i] = pull * (prior[i] - weights[i]);
            hessian[i][i] = pull;
        }
        for (int row = 0; row < cues->rows; row++) {
            const float *cue = matrix_row(cues, row);
            double chance = 1 / (1 + expf(-vector_dot(weights, cue, size)));
            for (int i = 0; i < size; i++) {
                gradient[i] += (outcomes[row] - chance) * cue[i];
                for (int j = 0; j < size; j++)
                    hessian[i][j] += chance * (1 - chance) * cue[i] * cue[j];
            }
        }
        if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', size, 1, hessian[0], MAX_LOGISTIC_CUES, gradient,
                          size))
            return;
        double longest = LONGEST_STEP;
        for (int i = 0; i < size; i++)
            longest = MAX(longest, fabs(gradient[i]));
        for (int i = 0; i < size; i++)
            weights[i] += gradient[i] * LONGEST_STEP / longest;
    }
}
