/* Every level of every kernel against its portable twin, bit for bit, on random input. Outputs have
 * spare room, which must stay untouched. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/kernels/levels.h"
#include "tests/support/testing.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__x86_64__)
/* Also on processors without AVX-512, through SIMDe's portable version of its instructions. */
#define AVX512_EMULATED
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/permutex2var.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/storeu.h>
#define kernels_use_avx512 use_emulated_avx512
void use_emulated_avx512(struct kernels *kernels);
#include "core/kernels/kernels_avx512.c" // NOLINT(bugprone-suspicious-include)
#endif

enum { TRIALS = 40, ROOM = 1 << 17 };

static struct {
    uint8_t bytes[ROOM], small_bytes[ROOM];
    int16_t shorts[ROOM], small_shorts[ROOM];
    float floats[ROOM];
} in;

union output {
    uint8_t bytes[ROOM];
    int16_t shorts[ROOM / 2];
    int32_t ints[ROOM / 4];
    float floats[ROOM / 4];
};

/* Calls one kernel with sizes and inputs drawn from `random`. */
typedef void trial(const struct kernels *kernels, struct random *random, union output *out);

static int up_to(struct random *random, int most)
{
    return 1 + (int)random_below(random, most);
}

#define SOMEWHERE_IN(array) ((array) + 1024 + random_below(random, 1024))

static void try_blur(const struct kernels *kernels, struct random *random, union output *out)
{
    const uint8_t *a = SOMEWHERE_IN(in.bytes);
    kernels->blur(a, a + 1, a + 700, up_to(random, 500), out->bytes);
}

static void try_orient(const struct kernels *kernels, struct random *random, union output *out)
{
    int width = LANES * up_to(random, 10);
    const uint8_t *rows[8];
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        rows[r] = SOMEWHERE_IN(in.bytes);
    kernels->orient(rows, up_to(random, 8), width + 5, width, out->shorts,
                    out->shorts + ORIENTATIONS * width, width + 3);
}

static void try_pool(const struct kernels *kernels, struct random *random, union output *out)
{
    struct pooling pooling = {.cell_size = up_to(random, 8), .root = random_below(random, 2)};
    for (int t = 0; t < POOL_TAPS; t++)
        pooling.taps[t] = (int16_t)random_below(random, 9);
    memcpy(pooling.gains, SOMEWHERE_IN(in.floats), sizeof pooling.gains);
    int count = up_to(random, 70);
    kernels->pool(SOMEWHERE_IN(in.small_shorts), 600, &pooling, count, out->floats);
}

static void try_describe(const struct kernels *kernels, struct random *random, union output *out)
{
    float ceilings[40], scales[40];
    for (size_t p = 0; p < COUNT_OF(scales); p++) {
        ceilings[p] = p % 2 ? FLT_MAX : (float)random_between(random, 0, 20);
        scales[p] = random_between(random, 0, 12);
    }
    int step = ORIENTATIONS * up_to(random, 3), count = up_to(random, COUNT_OF(scales));
    kernels->describe(SOMEWHERE_IN(in.floats), 1000, step, ceilings, scales, count, out->bytes);
}

static void try_dots(const struct kernels *kernels, struct random *random, union output *out)
{
    struct dot_matrix matrix = {.size = LANES * up_to(random, 4)};
    matrix.columns = LANES * up_to(random, 8);
    matrix.weights = (int8_t *)SOMEWHERE_IN(in.bytes);
    matrix.biases = SOMEWHERE_IN(in.shorts);
    uint8_t choices[20];
    for (size_t v = 0; v < COUNT_OF(choices); v++)
        choices[v] = random_below(random, 3);
    int count = up_to(random, COUNT_OF(choices));
    kernels->dots(SOMEWHERE_IN(in.small_bytes), count, &matrix, count % 2 ? choices : NULL,
                  out->shorts);
}

static void try_narrow(const struct kernels *kernels, struct random *random, union output *out)
{
    int count = LANES * up_to(random, 20);
    kernels->narrow(SOMEWHERE_IN(in.shorts), count, out->bytes);
}

static void try_best(const struct kernels *kernels, struct random *random, union output *out)
{
    int16_t scores[8 * 256];
    int ties = 1 << random_below(random, 16); /* coarse scores tie often */
    const int16_t *from = SOMEWHERE_IN(in.shorts);
    for (size_t i = 0; i < COUNT_OF(scores); i++)
        scores[i] = (int16_t)(from[i] & -ties);
    kernels->best(scores, 8, LANES * up_to(random, 8), out->bytes);
}

static void try_add_rows(const struct kernels *kernels, struct random *random, union output *out)
{
    const int8_t *rows[16 * ROW_GROUP];
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        rows[r] = (const int8_t *)SOMEWHERE_IN(in.bytes);
    int count = ROW_GROUP * up_to(random, 16), width = LANES * up_to(random, 20);
    kernels->add_rows(rows, SOMEWHERE_IN(in.shorts), count, width, out->ints);
}

static void try_add_float_rows(const struct kernels *kernels, struct random *random,
                               union output *out)
{
    int count = up_to(random, 30), width = up_to(random, 300);
    kernels->add_float_rows(SOMEWHERE_IN(in.floats), in.floats, count, width, out->floats);
}

static void try_add_chi2(const struct kernels *kernels, struct random *random, union output *out)
{
    int width = up_to(random, 300), count = up_to(random, 1000);
    kernels->add_chi2((const uint16_t *)SOMEWHERE_IN(in.shorts), width, count, 0.3f, out->floats);
}

static void try_relate(const struct kernels *kernels, struct random *random, union output *out)
{
    int count = up_to(random, 300);
    kernels->relate(SOMEWHERE_IN(in.small_bytes), (int[]){-320, 1, 320, -1}, count,
                    (uint16_t *)out->shorts);
}

static void try_binomial_down(const struct kernels *kernels, struct random *random,
                              union output *out)
{
    const uint8_t *rows[5];
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        rows[r] = SOMEWHERE_IN(in.bytes);
    kernels->binomial_down(rows, up_to(random, 300), (uint16_t *)out->shorts);
}

static void try_binomial_across(const struct kernels *kernels, struct random *random,
                                union output *out)
{
    int count = up_to(random, 300);
    kernels->binomial_across((const uint16_t *)SOMEWHERE_IN(in.shorts), count, out->shorts);
}

static void try_hessian_response(const struct kernels *kernels, struct random *random,
                                 union output *out)
{
    int count = up_to(random, 900);
    kernels->hessian_response(SOMEWHERE_IN(in.small_shorts), 112, count, out->floats);
}

static void try_mark_maxima(const struct kernels *kernels, struct random *random, union output *out)
{
    int count = up_to(random, 900);
    kernels->mark_maxima(SOMEWHERE_IN(in.floats), 112, count, 18, out->bytes);
}

static void try_list_marked(const struct kernels *kernels, struct random *random, union output *out)
{
    uint8_t marks[20 * LANES];
    uint16_t indices[COUNT_OF(marks)];
    int count = LANES * up_to(random, 20), rarity = up_to(random, 12), expected = 0;
    for (int i = 0; i < count; i++)
        marks[i] = !random_below(random, rarity);
    out->ints[0] = kernels->list_marked(marks, count, indices);
    for (int i = 0; i < count; i++)
        if (marks[i])
            assert_int_equal(indices[expected++], i);
    assert_int_equal(out->ints[0], expected);
}

static void try_turned_gradients(const struct kernels *kernels, struct random *random,
                                 union output *out)
{
    const int16_t *row = SOMEWHERE_IN(in.small_shorts), *rows[] = {row - 300, row, row + 300};
    kernels->turned_gradients(rows, up_to(random, 300), 55, -32, out->shorts, out->shorts + 400);
}

static void try_integrate(const struct kernels *kernels, struct random *random, union output *out)
{
    int16_t gradients[2][224];
    for (int i = 0; i < 2 * 224; i++)
        gradients[i % 2][i / 2] = (int16_t)(up_to(random, 1441) - 721);
    kernels->integrate(gradients[0], gradients[1], 16 * up_to(random, 14),
                       (const uint16_t *)in.shorts, (uint16_t *)out->shorts);
}

static void try_normalise_cells(const struct kernels *kernels, struct random *random,
                                union output *out)
{
    kernels->normalise_cells((const uint16_t *)SOMEWHERE_IN(in.shorts), out->floats);
}

static void try_thermometer_code(const struct kernels *kernels, struct random *random,
                                 union output *out)
{
    kernels->thermometer_code(SOMEWHERE_IN(in.floats), 6, 13, out->bytes);
}

static void try_root_hadamard(const struct kernels *kernels, struct random *random,
                              union output *out)
{
    kernels->root_hadamard(SOMEWHERE_IN(in.floats), out->shorts);
}

/* Also against counting bit by bit, with one pair as far apart as can be. */
static void try_hamming(const struct kernels *kernels, struct random *random, union output *out)
{
    const int rows = up_to(random, 9), columns = up_to(random, 256),
              stride = ROUND_UP(columns, LANES);
    const uint8_t *theirs = SOMEWHERE_IN(in.bytes);
    uint8_t ours[9 * HAMMING_BYTES];
    for (size_t i = 0; i < sizeof ours; i++)
        ours[i] = i < HAMMING_BYTES ? (uint8_t)~theirs[i] : (uint8_t)random_bits(random);
    kernels->hamming(ours, rows, theirs, columns, out->bytes);
    for (int at = 0; at < rows * stride; at++) {
        const uint8_t *a = ours + at / stride * HAMMING_BYTES;
        const uint8_t *b = theirs + MIN(at % stride, columns - 1) * HAMMING_BYTES;
        int distance = 0;
        for (int bit = 0; bit < 8 * HAMMING_BYTES; bit++)
            distance += (a[bit / 8] ^ b[bit / 8]) >> bit % 8 & 1;
        assert_int_equal(out->bytes[at], MIN(distance, UINT8_MAX));
    }
}

static void try_mark_near(const struct kernels *kernels, struct random *random, union output *out)
{
    struct posting postings[900];
    memcpy(postings, SOMEWHERE_IN(in.bytes), sizeof postings);
    kernels->mark_near(postings, up_to(random, 900), postings[0].signature, out->bytes);
}

static void compare(const struct kernels *kernels, trial *run)
{
    static union output expected, found, untouched;
    const struct kernels portable = kernels_at(CPU_PORTABLE);
    memset(&untouched, 0x3c, sizeof untouched);
    for (int seed = 0; seed < TRIALS; seed++) {
        struct random first = random_seeded(seed, 0), second = first;
        expected = found = untouched;
        run(&portable, &first, &expected);
        run(kernels, &second, &found);
        assert_memory_not_equal(expected.bytes, untouched.bytes, ROOM);
        assert_memory_equal(expected.bytes, found.bytes, ROOM);
    }
}

static void test_levels_agree(void **state)
{
    trial *run = *(trial **)*state;
    if (cpu_level_supported() == CPU_PORTABLE)
        skip();
    for (enum cpu_level level = CPU_PORTABLE + 1; level <= cpu_level_supported(); level++) {
        struct kernels kernels = kernels_at(level);
        compare(&kernels, run);
    }
}

#if defined(__x86_64__)
static void test_emulated_avx512_agrees(void **state)
{
    (void)state;
    struct kernels kernels = kernels_at(CPU_PORTABLE);
    use_emulated_avx512(&kernels);
    compare(&kernels, try_dots);
}
#endif

static void test_a_level_can_be_forced(void **state)
{
    (void)state;
    struct error error;
    enum cpu_level chosen;
    for (enum cpu_level level = CPU_PORTABLE; level <= cpu_level_supported(); level++) {
        setenv("ROOMD_CPU", cpu_level_name(level), 1);
        assert_succeeds(cpu_level_chosen(&chosen, &error), error);
        assert_int_equal(chosen, level);
    }
    setenv("ROOMD_CPU", "mmx", 1);
    assert_fails_with(cpu_level_chosen(&chosen, &error), error, "ROOMD_CPU=mmx");
}

#define AGREEMENT(kernel)                                                                          \
    {                                                                                              \
#kernel, test_levels_agree, NULL, NULL, &(trial *)                                         \
        {                                                                                          \
            try_##kernel                                                                           \
        }                                                                                          \
    }

int main(void)
{
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < ROOM; i++) {
        in.bytes[i] = random_bits(&random);
        in.small_bytes[i] = random_bits(&random) & DESCRIPTOR_MAX;
        in.shorts[i] = (int16_t)random_bits(&random);
        in.small_shorts[i] = (int16_t)random_below(&random, 64 * 255);
        in.floats[i] = random_between(&random, 0, 20);
    }
    printf("Levels up to %s\n", cpu_level_name(cpu_level_supported()));
    const struct CMUnitTest tests[] = {
        AGREEMENT(blur),
        AGREEMENT(orient),
        AGREEMENT(pool),
        AGREEMENT(describe),
        AGREEMENT(dots),
        AGREEMENT(narrow),
        AGREEMENT(best),
        AGREEMENT(add_rows),
        AGREEMENT(add_float_rows),
        AGREEMENT(add_chi2),
        AGREEMENT(relate),
        AGREEMENT(binomial_down),
        AGREEMENT(binomial_across),
        AGREEMENT(hessian_response),
        AGREEMENT(mark_maxima),
        AGREEMENT(list_marked),
        AGREEMENT(turned_gradients),
        AGREEMENT(integrate),
        AGREEMENT(normalise_cells),
        AGREEMENT(thermometer_code),
        AGREEMENT(root_hadamard),
        AGREEMENT(hamming),
        AGREEMENT(mark_near),
#if defined(__x86_64__)
        cmocka_unit_test(test_emulated_avx512_agrees),
#endif
        cmocka_unit_test(test_a_level_can_be_forced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
