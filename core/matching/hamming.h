/* The Hamming kernel alone, for callers that hold no kernel table. */
#pragma once

#include "core/kernels/kernels.h"
#include "core/keypoints/view.h"

static inline hamming_kernel *hamming_kernel_for(enum cpu_level level)
{
    return kernels_at(level).hamming;
}
