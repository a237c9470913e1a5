/* Which vector instructions the kernels may use. A kernel table starts with the portable functions
 * and overrides them level by level, so a level need only supply what it does better. */
#pragma once

#include "core/base/error.h"

enum cpu_level {
    CPU_PORTABLE,
#if defined(__x86_64__)
    CPU_AVX2,
    CPU_AVX512, /* F, BW, VL and VNNI */
#elif defined(__aarch64__)
    CPU_NEON,
    CPU_DOTPROD,
#elif defined(__arm__)
    CPU_NEON,
#endif
    CPU_LEVEL_COUNT
};

/* The highest level that this processor runs. */
enum cpu_level cpu_level_supported(void);

/* The same, unless the environment variable ROOMD_CPU names a lower one. Fails if it names a level
 * that this processor does not run. */
bool cpu_level_chosen(enum cpu_level *level, struct error *error);

const char *cpu_level_name(enum cpu_level level);
