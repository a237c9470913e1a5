/* Every processor with AVX2 has POPCNT, which the portable build may not assume. */
#include "core/matching/hamming.h"

#include <immintrin.h>

static inline uint64_t word_of(const struct descriptor *descriptor, int word)
{
    return _mm_cvtsi128_si64(_mm_loadu_si64(descriptor->bits + 8 * word));
}

void hamming_avx2(const struct descriptor *descriptor, const struct descriptor *others, int count,
                  int16_t *distances)
{
    uint64_t a = word_of(descriptor, 0), b = word_of(descriptor, 1);
    uint64_t c = word_of(descriptor, 2), d = word_of(descriptor, 3);
    for (const struct descriptor *other = others; other < others + count; other++)
        *distances++ =
            _mm_popcnt_u64(a ^ word_of(other, 0)) + _mm_popcnt_u64(b ^ word_of(other, 1)) +
            _mm_popcnt_u64(c ^ word_of(other, 2)) + _mm_popcnt_u64(d ^ word_of(other, 3));
}
