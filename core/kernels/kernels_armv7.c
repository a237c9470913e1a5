/* Distributions for 32-bit ARM may not assume NEON, so the portable kernels are compiled for it
 * once more. */
#include "core/kernels/levels.h"

#if defined(__arm__)
#define kernels_use_portable kernels_use_neon
#include "core/kernels/kernels_portable.c" // NOLINT(bugprone-suspicious-include)
#endif
