#include "core/matching/hamming.h"

#include <string.h>

void hamming_portable(const struct descriptor *descriptor, const struct descriptor *others,
                      int count, int16_t *distances)
{
    uint64_t ours[DESCRIPTOR_BYTES / 8], theirs[DESCRIPTOR_BYTES / 8];
    memcpy(ours, descriptor, sizeof ours);
    for (int i = 0; i < count; i++) {
        int distance = 0;
        memcpy(theirs, &others[i], sizeof theirs);
        for (int word = 0; word < DESCRIPTOR_BYTES / 8; word++)
            distance += __builtin_popcountll(ours[word] ^ theirs[word]);
        distances[i] = distance;
    }
}

hamming_kernel *hamming_kernel_for(enum cpu_level level)
{
#if defined(__x86_64__)
    return level >= CPU_AVX2 ? hamming_avx2 : hamming_portable;
#elif defined(__aarch64__)
    return level >= CPU_NEON ? hamming_neon : hamming_portable;
#else
    (void)level;
    return hamming_portable;
#endif
}
