/* Distances between patches. Every level gives the same integers. */
#pragma once

#include "core/kernels/cpu.h"
#include "core/places/view.h"

typedef void hamming_kernel(const struct patch *patch, const struct patch *others, int count,
                            int16_t *distances);

hamming_kernel hamming_portable, hamming_avx2, hamming_neon;

hamming_kernel *hamming_kernel_for(enum cpu_level level);
