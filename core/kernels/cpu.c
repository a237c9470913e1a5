#include "core/kernels/cpu.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/auxv.h>

const char *cpu_level_name(enum cpu_level level)
{
    static const char *const names[CPU_LEVEL_COUNT] = {
        "portable",
#if defined(__x86_64__)
        "avx2",
        "avx512",
#elif defined(__aarch64__)
        "neon",
        "dotprod",
#elif defined(__arm__)
        "neon",
#endif
    };
    return names[level];
}

enum cpu_level cpu_level_supported(void)
{
#if defined(__x86_64__)
    /* The compiler's check includes the operating system's support for the wide registers. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return CPU_PORTABLE;
    bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512vnni");
    return avx512 ? CPU_AVX512 : CPU_AVX2;
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? CPU_DOTPROD : CPU_NEON;
#elif defined(__arm__)
    return getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? CPU_NEON : CPU_PORTABLE;
#else
    return CPU_PORTABLE;
#endif
}

bool cpu_level_chosen(enum cpu_level *level, struct error *error)
{
    const char *wanted = getenv("ROOMD_CPU");
    enum cpu_level highest = *level = cpu_level_supported();
    if (!wanted || !*wanted)
        return true;
    for (*level = CPU_PORTABLE; *level <= highest; ++*level)
        if (!strcasecmp(wanted, cpu_level_name(*level)))
            return true;
    return fail(error, "ROOMD_CPU=%s: this processor runs the levels from portable to %s", wanted,
                cpu_level_name(highest));
}
