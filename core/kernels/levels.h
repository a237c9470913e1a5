/* Each level replaces the kernels that it does better. */
#pragma once

#include "core/kernels/kernels.h"

void kernels_use_portable(struct kernels *kernels);
void kernels_use_avx2(struct kernels *kernels);
void kernels_use_avx512(struct kernels *kernels);
void kernels_use_neon(struct kernels *kernels);
void kernels_use_dotprod(struct kernels *kernels);
