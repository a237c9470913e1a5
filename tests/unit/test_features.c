/* Words, the pyramid, CRL and the blind test. */
#include "core/base/numbers.h"
#include "core/features/blind.h"
#include "core/features/crl.h"
#include "core/learn/kmeans.h"
#include "core/model/recipe.h"
#include "tests/support/testing.h"

#include <math.h>

static struct kernels kernels;

static int squared_distance(const uint8_t *point, int zero, const struct dot_matrix *centres,
                            int column)
{
    int sum = 0;
    for (int e = 0; e < centres->size; e++) {
        int gap = point[e] - zero - centres->weights[dot_matrix_index(centres->size, column, e)];
        sum += gap * gap;
    }
    return sum;
}

/* Scores wrap in 16 bits, so this also shows that the extremes stay in range. */
static void test_a_word_is_the_nearest_centre(void **state)
{
    (void)state;
    enum { COUNT = 3000, WORDS = 50 };
    static uint8_t descriptors[COUNT][DESCRIPTOR_SIZE];
    static uint16_t words[COUNT];
    struct random random = random_seeded(1, 0);
    for (int d = 1; d < COUNT; d++) {
        int filled = 4 << d % 6;
        for (int e = 0, first = random_below(&random, DESCRIPTOR_SIZE); e < filled; e++)
            descriptors[d][(first + e) % DESCRIPTOR_SIZE] = DESCRIPTOR_NORM / sqrt(filled);
    }
    for (int size = LANES; size <= DESCRIPTOR_SIZE; size += LANES) {
        struct arena arena = {0};
        struct error error;
        struct vocabulary vocabulary;
        assert_succeeds(vocabulary_learn(&vocabulary,
                                         &(struct vocabulary_settings){size, 1, WORDS, 1},
                                         descriptors[0], COUNT, &kernels, &random, &arena, &error),
                        error);
        vocabulary_find_words(&vocabulary, &kernels, descriptors[0], COUNT, words);
        const int zero = size < DESCRIPTOR_SIZE ? NARROW_ZERO : 0;
        for (int d = 0; d < COUNT; d++) {
            uint8_t reduced[DESCRIPTOR_SIZE];
            const uint8_t *point =
                vocabulary_reduce(&vocabulary, &kernels, descriptors[d], 1, reduced);
            int found = squared_distance(point, zero, &vocabulary.leaves, words[d]);
            for (int word = 0; word < WORDS; word++)
                assert_true(found <= squared_distance(point, zero, &vocabulary.leaves, word) + 1);
        }
        arena_free(&arena);
    }
}

static void test_the_pyramid_counts_each_level_with_its_weight(void **state)
{
    (void)state;
    uint16_t words[] = {9, 0, 0, 1, 2, 9, 0, 1, 2, 2};
    const struct word_map map = {5, 2, 1, 3, 1, 1.0, words};
    const struct pyramid pyramid = {2, {{1, 1, 1}, {2, 1, 3}}};
    uint32_t tallies[3] = {0};
    struct histogram_entry entries[10];
    struct histogram histogram = {0, entries};
    pyramid_count(&pyramid, &map, 1, 4, 100, tallies, &histogram);
    const int expected[][2] = {{100, 3}, {101, 2}, {102, 3}, {103, 3},
                               {104, 1}, {107, 1}, {108, 3}};
    assert_int_equal(histogram.size, COUNT_OF(expected));
    for (int e = 0; e < histogram.size; e++) {
        assert_int_equal(entries[e].bin, expected[e][0]);
        assert_float_equal(entries[e].count, expected[e][1], 0);
        assert_float_equal(entries[e].unit, (e < 3 ? 0.25 : 0.75) / 8, 1e-9);
    }
}

static const struct histogram *crl_of(const struct image *frame, struct arena *arena)
{
    struct recipe recipe;
    struct error error;
    assert_succeeds(recipe_named(&recipe, "crl", &error), error);
    assert_int_equal(features_bin_count(&recipe.features), 6 * 81);
    struct describer *describer =
        describer_new(&recipe.features, frame->width, frame->height, NULL, &kernels, arena);
    describer_look(describer, frame);
    return describer_count(describer, REGION_WHOLE);
}

static void test_crl_ignores_monotone_changes_of_brightness(void **state)
{
    (void)state;
    for (int seed = 0; seed < 10; seed++) {
        struct arena arena = {0};
        struct random random = random_seeded(seed, 0);
        struct image frame = tour_image("sim", 40 * seed);
        uint8_t curve[64];
        for (int level = 0, value = 0; level < 64; level++)
            curve[level] = value += 1 + random_below(&random, 3);
        for (int i = 0; i < frame.width * frame.height; i++)
            frame.pixels[i] /= 4;
        const struct histogram *before = crl_of(&frame, &arena);
        for (int i = 0; i < frame.width * frame.height; i++)
            frame.pixels[i] = curve[frame.pixels[i]];
        const struct histogram *after = crl_of(&frame, &arena);
        assert_true(before->size > 100);
        assert_int_equal(before->size, after->size);
        assert_memory_equal(before->entries, after->entries,
                            before->size * sizeof *before->entries);
        image_free(&frame);
        arena_free(&arena);
    }
}

static void test_crl_codes_of_a_ramp(void **state)
{
    (void)state;
    static uint8_t pixels[400][200];
    struct arena arena = {0};
    for (int i = 0; i < 400 * 200; i++)
        pixels[i / 200][i % 200] = i % 200;
    const struct histogram *histogram = crl_of(&(struct image){200, 400, 200, pixels[0]}, &arena);
    assert_int_equal(histogram->size, CRL_NEIGHBOURHOODS);
    for (int n = 0; n < CRL_NEIGHBOURHOODS; n++) {
        /* Clockwise from above: "= < = >" along the axes, and "< < > >" along the diagonals. */
        const struct histogram_entry *entry = &histogram->entries[n];
        assert_int_equal(entry->bin, n * CRL_CODES + (n % 2 ? 3 * 2 + 2 : 27 + 3 + 2));
        assert_true(entry->count <= UINT16_MAX);
        assert_float_equal(entry->count * entry->unit, 1.0 / CRL_NEIGHBOURHOODS, 1e-5);
    }
    arena_free(&arena);
}

/* A level, a round glow, a door of some contrast, and sensor noise. */
static bool blind_with(double level, double glow, double door, double noise)
{
    static uint8_t pixels[240][320];
    struct random random = random_seeded(3, 0);
    for (int y = 0; y < 240; y++)
        for (int x = 0; x < 320; x++) {
            double value = level + glow * exp(-pow(hypot(x - 100, y - 90) / 110, 2)) +
                           (x > 130 && x < 190 && y > 60 ? door : 0) +
                           noise * random_normal(&random);
            pixels[y][x] = (uint8_t)CLAMP(value + 0.5, 0, 255);
        }
    return image_is_blind(&(struct image){320, 240, 320, pixels[0]});
}

static void test_dark_white_and_covered_views_are_blind(void **state)
{
    (void)state;
    for (int level = 0; level <= 255; level += 51)
        for (int glow = 0; glow <= 120; glow += 60)
            for (int noise = 0; noise <= 12; noise += 2)
                assert_true(blind_with(level, glow, 0, noise));
}

static void test_a_bare_wall_with_a_door_is_not_blind(void **state)
{
    (void)state;
    assert_false(blind_with(150, 40, -15, 2));
    assert_false(blind_with(15, 10, 10, 2));
    assert_false(blind_with(100, 0, 60, 8));
}

static void test_fine_stripes_are_not_blind(void **state)
{
    (void)state;
    static uint8_t pixels[96][128];
    for (int period = 4; period <= 12; period++)
        for (int upright = 0; upright < 2; upright++) {
            for (int y = 0; y < 96; y++)
                for (int x = 0; x < 128; x++)
                    pixels[y][x] = (upright ? x : y) % period < period / 2 ? 60 : 160;
            assert_false(image_is_blind(&(struct image){128, 96, 128, pixels[0]}));
        }
}

int main(void)
{
    kernels = kernels_at(cpu_level_supported());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_word_is_the_nearest_centre),
        cmocka_unit_test(test_the_pyramid_counts_each_level_with_its_weight),
        cmocka_unit_test(test_crl_ignores_monotone_changes_of_brightness),
        cmocka_unit_test(test_crl_codes_of_a_ramp),
        cmocka_unit_test(test_dark_white_and_covered_views_are_blind),
        cmocka_unit_test(test_a_bare_wall_with_a_door_is_not_blind),
        cmocka_unit_test(test_fine_stripes_are_not_blind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
