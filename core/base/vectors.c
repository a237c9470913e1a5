#include "core/base/vectors.h"

#include "core/base/numbers.h"

#include <float.h>
#include <math.h>

float vector_dot(const float *a, const float *b, int size)
{
    enum { PARTS = 8 };
    float parts[PARTS] = {0}, sum = 0;
    int i = 0;
    for (; i + PARTS <= size; i += PARTS)
        for (int part = 0; part < PARTS; part++)
            parts[part] += a[i + part] * b[i + part];
    for (; i < size; i++)
        sum += a[i] * b[i];
    for (int part = 0; part < PARTS; part++)
        sum += parts[part];
    return sum;
}

void vector_normalise(float *vector, int size)
{
    float scale = 1 / sqrtf(vector_dot(vector, vector, size) + FLT_MIN);
    for (int i = 0; i < size; i++)
        vector[i] *= scale;
}

int vector_argmax(const float *values, int size)
{
    int best = 0;
    for (int i = 1; i < size; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

float vector_quantise(const float *values, int size, signed char *bytes, int stride)
{
    float largest = 1e-30f;
    for (int i = 0; i < size; i++)
        largest = MAX(largest, fabsf(values[i]));
    float scale = largest / 127;
    for (int i = 0; i < size; i++)
        bytes[(long)i * stride] = (signed char)lrintf(values[i] / scale);
    return scale;
}

float vector_sum(const float *values, int size)
{
    float even = 0, odd = size % 2 ? values[size - 1] : 0;
    for (int i = 0; i + 1 < size; i += 2) {
        even += values[i];
        odd += values[i + 1];
    }
    return even + odd;
}
