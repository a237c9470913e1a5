#include "core/pose/cholesky.h"

#include <math.h>

bool cholesky_invert(const double *matrix, int size, double *inverse)
{
    double lower[MAX_UNKNOWNS][MAX_UNKNOWNS], solved[MAX_UNKNOWNS][MAX_UNKNOWNS]; /* L, L^-1 */
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++) {
            double rest = matrix[i * size + j];
            for (int k = 0; k < j; k++)
                rest -= lower[i][k] * lower[j][k];
            if (i == j && !(rest > 0 && isfinite(rest)))
                return false;
            lower[i][j] = i == j ? sqrt(rest) : rest / lower[j][j];
        }
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++) {
            double rest = i == j;
            for (int k = j; k < i; k++)
                rest -= lower[i][k] * solved[k][j];
            solved[i][j] = rest / lower[i][i];
        }
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = i; k < size; k++)
                sum += solved[k][i] * solved[k][j];
            inverse[i * size + j] = inverse[j * size + i] = sum;
        }
    return true;
}

void square_multiply(const double *matrix, const double *vector, int size, double *out)
{
    for (int i = 0; i < size; i++) {
        out[i] = 0;
        for (int j = 0; j < size; j++)
            out[i] += matrix[i * size + j] * vector[j];
    }
}
