#include "core/kernels/levels.h"

struct kernels kernels_at(enum cpu_level level)
{
    static void (*const overrides[CPU_LEVEL_COUNT])(struct kernels *) = {
        kernels_use_portable,
#if defined(__x86_64__)
        kernels_use_avx2,
        kernels_use_avx512,
#elif defined(__aarch64__)
        kernels_use_neon,
        kernels_use_dotprod,
#elif defined(__arm__)
        kernels_use_neon,
#endif
    };
    struct kernels kernels;
    for (enum cpu_level step = CPU_PORTABLE; step <= level && step < CPU_LEVEL_COUNT; step++)
        overrides[step](&kernels);
    return kernels;
}

bool kernels_choose(struct kernels *kernels, struct error *error)
{
    enum cpu_level level;
    if (!cpu_level_chosen(&level, error))
        return false;
    *kernels = kernels_at(level);
    return true;
}
