#include "core/kernels/keypoint_loops.h"
#include "core/kernels/plain_loops.h"

#include <immintrin.h>

/* For a function that is compiled anew for each constant argument. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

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
            __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(cell[0], cell[1]),
                                                _mm256_packs_epi32(cell[2], cell[3]));
            store(descriptors, _mm256_permutevar8x32_epi32(packed, in_order));
        }
    }
}

/* Sums may wrap in 16 bits, which halves the multiplications of a 32-bit dot product. */
static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *scores)
{
    shorts sums[4] = {0};
#pragma GCC unroll 4
    for (int e = 0; e < size; e += DOT_GROUP) {
        __m256i group = _mm256_broadcastd_epi32(_mm_loadu_si32(vector + e));
        for (int i = 0; i < 4; i++, weights += 32)
            sums[i] += (shorts)_mm256_maddubs_epi16(group, load(weights));
    }
    for (int i = 0; i < 2; i++) {
        __m256i whole = _mm256_hadd_epi16((__m256i)sums[2 * i], (__m256i)sums[2 * i + 1]);
        store(scores + 16 * i,
              _mm256_add_epi16(_mm256_permute4x64_epi64(whole, 0xd8), load(biases + 16 * i)));
    }
}

#include "core/kernels/dots_driver.h"

ALWAYS_INLINE void best_of(const int16_t *scores, int count, int columns, uint8_t *winners)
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

static void best(const int16_t *scores, int count, int columns, uint8_t *winners)
{
    if (columns == LANES)
        best_of(scores, count, LANES, winners);
    else
        best_of(scores, count, columns, winners);
}

/* Two bytes, the low one offset by 128, read as the 16-bit number 256 odd + even + 128. So one
 * product of those and one of `odd` alone give both columns' sums, and nothing needs widening. */
ALWAYS_INLINE void add_strip(int vectors, const int8_t *const *rows, const int8_t *const *ahead,
                             const int16_t *weights, int count, uint32_t offset, int first,
                             int32_t *sums)
{
    ints both[4] = {0}, odd[4] = {0};
    for (int r = 0; r < count; r += 2) {
        __builtin_prefetch(ahead[r] + first);
        __builtin_prefetch(ahead[r + 1] + first);
        __m256i two = _mm256_broadcastd_epi32(_mm_loadu_si32(weights + r));
        for (int v = 0; v < vectors; v++) {
            __m256i a = load(rows[r] + first + v * LANES) ^ _mm256_set1_epi16(128);
            __m256i b = load(rows[r + 1] + first + v * LANES) ^ _mm256_set1_epi16(128);
            __m256i halves[2] = {_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)};
            for (int h = 0; h < 2; h++) {
                both[2 * v + h] += (ints)_mm256_madd_epi16(halves[h], two);
                odd[2 * v + h] += (ints)_mm256_madd_epi16(_mm256_srai_epi16(halves[h], 8), two);
            }
        }
    }
    for (int h = 0; h < 2 * vectors; h++) {
        __m256i even = (__m256i)(both[h] - (odd[h] << 8) - offset);
        __m256i low = _mm256_unpacklo_epi32(even, (__m256i)odd[h]);
        __m256i high = _mm256_unpackhi_epi32(even, (__m256i)odd[h]);
        int32_t *near = sums + first + h / 2 * LANES + h % 2 * 8, *far = near + 16;
        store(near, _mm256_add_epi32(load(near), _mm256_permute2x128_si256(low, high, 0x20)));
        store(far, _mm256_add_epi32(load(far), _mm256_permute2x128_si256(low, high, 0x31)));
    }
}

static void add_rows(const int8_t *const *rows, const int16_t *weights, int count, int width,
                     int32_t *sums)
{
    enum { BATCH = 16 };
    for (; count > 0; count -= BATCH, rows += BATCH, weights += BATCH) {
        const int batch = MIN(count, BATCH);
        /* The processor fetches ahead along long rows by itself. */
        const int8_t *const *ahead = rows + (width > 1024 ? 0 : MIN(BATCH, count - batch));
        uint32_t offset = 0;
        int first = 0;
        for (int r = 0; r < batch; r++)
            offset += 128 * weights[r];
        for (; first + 2 * LANES <= width; first += 2 * LANES)
            add_strip(2, rows, ahead, weights, batch, offset, first, sums);
        if (first < width)
            add_strip(1, rows, ahead, weights, batch, offset, first, sums);
    }
}

static int list_marked(const uint8_t *marks, int count, uint16_t *indices)
{
    int listed = 0;
    for (int first = 0; first < count; first += LANES) {
        uint32_t mask = _mm256_movemask_epi8(_mm256_slli_epi16(load(marks + first), 7));
        uint16_t *next = indices + listed;
        listed += _mm_popcnt_u32(mask);
        /* Four at a time, needed or not, so that the branch is predictable. */
        do
            for (int i = 0; i < 4; i++, mask &= mask - 1)
                *next++ = first + __builtin_ctzll(mask | UINT64_C(1) << LANES);
        while (mask);
    }
    return listed;
}

static void integrate(const int16_t *across, const int16_t *down, int count, const uint16_t *above,
                      uint16_t *sums)
{
    __m128i running = {0};
    for (int first = 0; first < count; first += 16) {
        int16_t shares[ORIENTATIONS * 16];
#pragma GCC unroll 1
        for (int x = 0; x < 16; x++)
            share_gradient(across[first + x], down[first + x], shares + x, 16);
        /* Three perfect shuffles leave pixels x and x + 8 in pixels[1][x]. */
        __m256i pixels[2][8];
        for (int o = 0; o < ORIENTATIONS; o++)
            pixels[0][o] = load(shares + 16 * o);
        for (int pass = 0; pass < 3; pass++)
            for (int i = 0; i < 4; i++) {
                const __m256i *from = pixels[pass % 2];
                pixels[1 - pass % 2][2 * i] = _mm256_unpacklo_epi16(from[i], from[i + 4]);
                pixels[1 - pass % 2][2 * i + 1] = _mm256_unpackhi_epi16(from[i], from[i + 4]);
            }
        for (int x = 0; x < 16; x++, above += ORIENTATIONS, sums += ORIENTATIONS) {
            __m256i two = pixels[1][x % 8];
            running = _mm_add_epi16(running, x < 8 ? _mm256_castsi256_si128(two)
                                                   : _mm256_extracti128_si256(two, 1));
            _mm_storeu_si128((__m128i *)sums,
                             _mm_add_epi16(running, _mm_loadu_si128((const __m128i *)above)));
        }
    }
}

/* nibbles[b] gets byte b of 16 bit strings: the low nibbles in its low half, the high in its high.
 * Four perfect shuffles transpose 16 x 16 bytes. */
static void transpose_nibbles(const uint8_t *strings, int first, int count, __m256i *nibbles)
{
    __m256i rows[2][16];
    for (int j = 0; j < 16; j++)
        rows[0][j] = load(strings + MIN(first + j, count - 1) * HAMMING_BYTES);
    for (int pass = 0; pass < 4; pass++)
        for (int j = 0; j < 8; j++) {
            const __m256i *from = rows[pass % 2];
            rows[1 - pass % 2][2 * j] = _mm256_unpacklo_epi8(from[j], from[j + 8]);
            rows[1 - pass % 2][2 * j + 1] = _mm256_unpackhi_epi8(from[j], from[j + 8]);
        }
    for (int b = 0; b < 16; b++) {
        __m256i low = rows[0][b] & _mm256_set1_epi8(15);
        __m256i high = _mm256_srli_epi16(rows[0][b], 4) & _mm256_set1_epi8(15);
        nibbles[b] = _mm256_permute2x128_si256(low, high, 0x20);
        nibbles[b + 16] = _mm256_permute2x128_si256(low, high, 0x31);
    }
}

struct nibble_tables {
    __m256i distances[256]; /* from a byte's two nibbles to every nibble */
    __m256i columns[6][HAMMING_BYTES];
};

/* One shuffle looks up a byte of 16 columns, which beats POPCNT. `blocks` is a constant. */
ALWAYS_INLINE void look_up(const struct nibble_tables *tables, int blocks, const uint8_t *rows,
                           int row_count, int stride, uint8_t *distances)
{
    for (int i = 0; i < row_count; i++, rows += HAMMING_BYTES, distances += stride) {
        bytes sums[6] = {0};
#pragma GCC unroll 4
        for (int b = 0; b < HAMMING_BYTES; b++)
            for (int k = 0; k < blocks; k++)
                sums[k] +=
                    (bytes)_mm256_shuffle_epi8(tables->distances[rows[b]], tables->columns[k][b]);
        for (int k = 0; k < blocks; k += 2) {
            __m256i left = (__m256i)sums[k], right = (__m256i)sums[k + 1];
            store(distances + 16 * k,
                  _mm256_adds_epu8(_mm256_permute2x128_si256(left, right, 0x20),
                                   _mm256_permute2x128_si256(left, right, 0x31)));
        }
    }
}

static void hamming(const uint8_t *rows, int row_count, const uint8_t *columns, int column_count,
                    uint8_t *distances)
{
    const __m128i bit_counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    const __m128i every = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int stride = ROUND_UP(column_count, LANES);
    struct nibble_tables tables;
    __m128i halves[16];
    for (int nibble = 0; nibble < 16; nibble++)
        halves[nibble] = _mm_shuffle_epi8(bit_counts, every ^ _mm_set1_epi8(nibble));
    for (int high = 0; high < 16; high++)
        for (int low = 0; low < 16; low++)
            tables.distances[16 * high + low] = _mm256_setr_m128i(halves[low], halves[high]);
    for (int first = 0, blocks; first < stride; first += 16 * blocks) {
        blocks = MIN((stride - first) / 16, 6);
        for (int k = 0; k < blocks; k++)
            transpose_nibbles(columns, first + 16 * k, column_count, tables.columns[k]);
        if (blocks == 6)
            look_up(&tables, 6, rows, row_count, stride, distances + first);
        else if (blocks == 4)
            look_up(&tables, 4, rows, row_count, stride, distances + first);
        else
            look_up(&tables, 2, rows, row_count, stride, distances + first);
    }
}

void kernels_use_avx2(struct kernels *kernels)
{
    use_plain_loops(kernels);
    use_keypoint_loops(kernels);
    kernels->pool = pool;
    kernels->describe = describe;
    kernels->dots = dots;
    kernels->best = best;
    kernels->add_rows = add_rows;
    kernels->list_marked = list_marked;
    kernels->integrate = integrate;
    kernels->hamming = hamming;
}
