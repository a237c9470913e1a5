#include "core/kernels/plain_loops.h"

#include <immintrin.h>

static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

static inline void store(void *to, __m256i value)
{
    _mm256_storeu_si256(to, value);
}

/* Four planes' sums, each still in two halves. */
static inline __m256i pool_four(const int16_t *planes, int stride, __m256i taps)
{
    __m256i sums[4];
    for (int o = 0; o < 4; o++)
        sums[o] = _mm256_madd_epi16(load(planes + o * stride), taps);
    return _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]),
                             _mm256_hadd_epi32(sums[2], sums[3]));
}

static void pool(const int16_t *planes, int stride, const struct pooling *pooling, int count,
                 float *cells)
{
    __m256i taps = load(pooling->taps);
    __m256 gains = _mm256_loadu_ps(pooling->gains);
    for (int c = 0; c < count; c++, planes += pooling->cell_size, cells += ORIENTATIONS) {
        __m256i low = pool_four(planes, stride, taps);
        __m256i high = pool_four(planes + 4 * stride, stride, taps);
        __m256i sums = _mm256_add_epi32(_mm256_blend_epi32(low, high, 0xf0),
                                        _mm256_permute2x128_si256(low, high, 0x21));
        __m256 values = _mm256_mul_ps(_mm256_cvtepi32_ps(sums), gains);
        _mm256_storeu_ps(cells, pooling->root ? _mm256_sqrt_ps(values) : values);
    }
}

static void describe(const float *cells, int stride, int step, const float *ceilings,
                     const float *scales, int count, uint8_t *descriptors)
{
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (int p = 0; p < count; p++, cells += step) {
        __m256 ceiling = _mm256_set1_ps(ceilings[p]), scale = _mm256_set1_ps(scales[p]);
        for (int row = 0; row < PATCH_CELLS; row++, descriptors += LANES) {
            __m256i cell[PATCH_CELLS];
            for (int c = 0; c < PATCH_CELLS; c++) {
                __m256 values = _mm256_loadu_ps(cells + row * stride + c * ORIENTATIONS);
                cell[c] = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_min_ps(values, ceiling), scale));
            }
            __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(cell[0], cell[1]),
                                               _mm256_packs_epi32(cell[2], cell[3]));
            store(descriptors, _mm256_permutevar8x32_epi32(bytes, in_order));
        }
    }
}

/* Sums may wrap in 16 bits, which halves the multiplications of a 32-bit dot product. */
static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *scores)
{
    __m256i sums[4] = {0};
#pragma GCC unroll 2
    for (int e = 0; e < size; e += DOT_GROUP) {
        __m256i group = _mm256_broadcastd_epi32(_mm_loadu_si32(vector + e));
        for (int i = 0; i < 4; i++, weights += 32)
            sums[i] = _mm256_add_epi16(sums[i], _mm256_maddubs_epi16(group, load(weights)));
    }
    for (int i = 0; i < 2; i++) {
        __m256i whole = _mm256_hadd_epi16(sums[2 * i], sums[2 * i + 1]);
        store(scores + 16 * i,
              _mm256_add_epi16(_mm256_permute4x64_epi64(whole, 0xd8), load(biases + 16 * i)));
    }
}

#include "core/kernels/dots_driver.h"

static void best(const int16_t *scores, int count, int columns, uint8_t *winners)
{
    const __m128i flip = _mm_set1_epi16(INT16_MAX); /* the signed maximum becomes the minimum */
    for (int v = 0; v < count; v++, scores += columns) {
        __m256i tops = _mm256_max_epi16(load(scores), load(scores + 16));
        for (int c = LANES; c < columns; c += 16)
            tops = _mm256_max_epi16(tops, load(scores + c));
        __m128i half =
            _mm_max_epi16(_mm256_castsi256_si128(tops), _mm256_extracti128_si256(tops, 1));
        __m128i lowest = _mm_minpos_epu16(_mm_xor_si128(half, flip));
        __m256i top = _mm256_broadcastw_epi16(_mm_xor_si128(lowest, flip));
        int winner = 0;
        for (int c = columns - LANES; c >= 0; c -= LANES) {
            __m256i equal = _mm256_packs_epi16(_mm256_cmpeq_epi16(load(scores + c), top),
                                               _mm256_cmpeq_epi16(load(scores + c + 16), top));
            uint64_t mask = (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(equal, 0xd8));
            /* No branch: which lanes hold the winner cannot be predicted. */
            int found = -(mask != 0), first = c + __builtin_ctzll(mask | UINT64_C(1) << LANES);
            winner = (first & found) | (winner & ~found);
        }
        winners[v] = winner;
    }
}

static inline __m256i widen(const int8_t *bytes)
{
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)bytes));
}

static void add_rows(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *sums)
{
    for (int r = 0; r < count; r += ROW_GROUP) {
        const int8_t *a = rows[r], *b = rows[r + 1], *c = rows[r + 2], *d = rows[r + 3];
        const int8_t *const *ahead = rows + MIN(r + 2 * ROW_GROUP, count - ROW_GROUP);
        __m256i first = _mm256_broadcastd_epi32(_mm_loadu_si32(weights + r));
        __m256i second = _mm256_broadcastd_epi32(_mm_loadu_si32(weights + r + 2));
        for (int i = 0; i < width; i += 16) {
            __builtin_prefetch(ahead[i / 16 % ROW_GROUP] + (i & ~63));
            __m256i wa = widen(a + i), wb = widen(b + i), wc = widen(c + i), wd = widen(d + i);
            __m256i low =
                _mm256_add_epi32(_mm256_madd_epi16(_mm256_unpacklo_epi16(wa, wb), first),
                                 _mm256_madd_epi16(_mm256_unpacklo_epi16(wc, wd), second));
            __m256i high =
                _mm256_add_epi32(_mm256_madd_epi16(_mm256_unpackhi_epi16(wa, wb), first),
                                 _mm256_madd_epi16(_mm256_unpackhi_epi16(wc, wd), second));
            store(sums + i,
                  _mm256_add_epi32(load(sums + i), _mm256_permute2x128_si256(low, high, 0x20)));
            store(sums + i + 8,
                  _mm256_add_epi32(load(sums + i + 8), _mm256_permute2x128_si256(low, high, 0x31)));
        }
    }
}

void kernels_use_avx2(struct kernels *kernels)
{
    use_plain_loops(kernels);
    kernels->pool = pool;
    kernels->describe = describe;
    kernels->dots = dots;
    kernels->best = best;
    kernels->add_rows = add_rows;
}
