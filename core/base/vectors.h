/* Short vectors of floats. */
#pragma once

/* Summed in a fixed order, so that it is the same on every processor. */
float vector_dot(const float *a, const float *b, int size);
float vector_sum(const float *values, int size);

/* Scales to length 1. A zero vector stays zero. */
void vector_normalise(float *vector, int size);

/* The first index of the greatest value. */
int vector_argmax(const float *values, int size);

/* Writes values / scale, rounded, to every `stride`th byte, and returns the least scale that fits.
 */
float vector_quantise(const float *values, int size, signed char *bytes, int stride);
