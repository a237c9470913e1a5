/* Only the dot products gain from VNNI: the other kernels wait for memory or are short. */
#include "core/kernels/levels.h"

#ifndef AVX512_EMULATED /* a test supplies the intrinsics, for processors without them */
#include <immintrin.h>
#endif
#include <string.h>

static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *scores)
{
    /* Two groups at a time, since each sum must wait for the one before. */
    __m512i sums[4] = {_mm512_setzero_si512(), _mm512_setzero_si512(), _mm512_setzero_si512(),
                       _mm512_setzero_si512()};
    for (int e = 0; e < size; e += 2 * DOT_GROUP)
        for (int i = 0; i < 4; i++, weights += 64) {
            int32_t group;
            memcpy(&group, vector + e + i / 2 * DOT_GROUP, sizeof group);
            sums[i] =
                _mm512_dpbusd_epi32(sums[i], _mm512_set1_epi32(group), _mm512_loadu_si512(weights));
        }
    static const int16_t low_halves[LANES] = {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20,
                                              22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42,
                                              44, 46, 48, 50, 52, 54, 56, 58, 60, 62};
    __m512i whole = _mm512_permutex2var_epi16(_mm512_add_epi32(sums[0], sums[2]),
                                              _mm512_loadu_si512(low_halves),
                                              _mm512_add_epi32(sums[1], sums[3]));
    _mm512_storeu_si512(scores, _mm512_add_epi16(whole, _mm512_loadu_si512(biases)));
}

#include "core/kernels/dots_driver.h"

void kernels_use_avx512(struct kernels *kernels)
{
    kernels->dots = dots;
}
