/* Distances between descriptors. Every level gives the same integers. */
#pragma once

#include "core/kernels/cpu.h"
#include "core/keypoints/view.h"

typedef void hamming_kernel(const struct descriptor *descriptor, const struct descriptor *others,
                            int count, int16_t *distances);

hamming_kernel hamming_portable, hamming_avx2, hamming_neon;

hamming_kernel *hamming_kernel_for(enum cpu_level level);
