/* Every processor with AVX2 has POPCNT, which the portable build may not assume. */
#include "core/places/hamming.h"

#include <immintrin.h>

static inline uint64_t word_of(const struct patch *patch, int word)
{
    return _mm_cvtsi128_si64(_mm_loadu_si64(patch->bits + 8 * word));
}

void hamming_avx2(const struct patch *patch, const struct patch *others, int count,
                  int16_t *distances)
{
    uint64_t a = word_of(patch, 0), b = word_of(patch, 1);
    uint64_t c = word_of(patch, 2), d = word_of(patch, 3);
    for (const struct patch *other = others; other < others + count; other++)
        *distances++ =
            _mm_popcnt_u64(a ^ word_of(other, 0)) + _mm_popcnt_u64(b ^ word_of(other, 1)) +
            _mm_popcnt_u64(c ^ word_of(other, 2)) + _mm_popcnt_u64(d ^ word_of(other, 3));
}
