/* The model file, and recipes as text. */
#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/train/train.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>

enum { VERSION_OFFSET = 8 };

static struct model *trained;
static const uint8_t *bytes;
static size_t size;

static struct model *train_small(uint64_t seed)
{
    struct error error;
    struct training training = {.label_fraction = 1, .seed = seed};
    struct tour *tour = tour_open((const char *[]){"sim:frames=130"}, 1, 5, &error);
    assert_succeeds(tour && recipe_named(&training.recipe, "default", &error) &&
                        recipe_set_size(&training.recipe, "96x72", &error) &&
                        recipe_set(&training.recipe, "words=128", &error),
                    error);
    struct model *model = train(tour, &training, &error);
    assert_succeeds(model, error);
    tour_free(tour);
    return model;
}

static int train_once(void **state)
{
    (void)state;
    trained = train_small(1);
    bytes = model_bytes(trained, &size);
    return 0;
}

static int free_trained(void **state)
{
    (void)state;
    model_free(trained);
    return 0;
}

static void test_a_saved_model_loads_whole(void **state)
{
    (void)state;
    char path[PATH_MAX];
    struct error error;
    size_t loaded_size;
    assert_succeeds(model_save(trained, scratch_path(path, "a.model"), &error), error);
    struct model *loaded = model_load(path, &error);
    assert_succeeds(loaded, error);
    assert_memory_equal(model_bytes(loaded, &loaded_size), bytes, size);
    assert_int_equal(loaded_size, size);
    assert_int_equal(model_summary(loaded)->recipe.features.vocabulary.words, 128);
    assert_string_equal(model_summary(loaded)->id, model_summary(trained)->id);
    model_free(loaded);
}

static void test_the_seed_alone_decides_the_file(void **state)
{
    (void)state;
    struct model *same = train_small(1), *other = train_small(2);
    assert_string_equal(model_summary(same)->id, model_summary(trained)->id);
    assert_string_not_equal(model_summary(other)->id, model_summary(trained)->id);
    model_free(same);
    model_free(other);
}

static void test_every_truncation_is_named(void **state)
{
    (void)state;
    struct error error;
    for (size_t kept = 1; kept < size; kept += 1 + kept / 8)
        assert_fails_with(model_parse(bytes, kept, &error), error, "truncated");
    assert_fails_with(model_parse(bytes, size - 1, &error), error, "truncated");
    assert_fails_with(model_parse(bytes, 0, &error), error, "empty");
}

static void test_any_altered_bit_is_refused(void **state)
{
    (void)state;
    struct error error;
    struct random random = random_seeded(1, 0);
    uint8_t *copy = calloc(size + 1, 1);
    memcpy(copy, bytes, size);
    for (size_t trial = 0; trial < 600; trial++) {
        size_t bit = trial < 400 ? trial : random_below(&random, 8 * size);
        copy[bit / 8] ^= 1 << bit % 8;
        assert_fails_with(model_parse(copy, size, &error), error, bit < 192 ? "model" : "altered");
        copy[bit / 8] ^= 1 << bit % 8;
    }
    assert_fails_with(model_parse(copy, size + 1, &error), error, "altered");
    copy[VERSION_OFFSET]++;
    assert_fails_with(model_parse(copy, size, &error), error, "newer roomd");
    char path[PATH_MAX];
    assert_succeeds(file_replace(scratch_path(path, "newer.model"), copy, size, 0600, &error),
                    error);
    assert_fails_with(model_save(trained, path, &error), error, "newer roomd");
    free(copy);
}

static void test_a_foreign_file_is_named(void **state)
{
    (void)state;
    char path[PATH_MAX];
    struct error error;
    assert_succeeds(
        file_replace(scratch_path(path, "b.model"), "svm_type c_svc\n", 15, 0600, &error), error);
    assert_fails_with(model_load(path, &error), error, "b.model: not a roomd model");
}

static void test_settings_survive_as_text(void **state)
{
    (void)state;
    const char *name, *help;
    for (int r = 0; recipe_listed(r, &name, &help); r++) {
        struct error error;
        struct recipe original, copy;
        struct recipe_setting setting, again;
        assert_succeeds(recipe_named(&original, name, &error) && recipe_check(&original, &error) &&
                            recipe_named(&copy, r ? "default" : "crl", &error),
                        error);
        for (int s = 0; recipe_describe(&original, s, &setting); s++) {
            char assignment[200];
            snprintf(assignment, sizeof assignment, "%s=%s", setting.key, setting.value);
            assert_succeeds(recipe_set(&copy, assignment, &error), error);
            recipe_describe(&copy, s, &again);
            assert_string_equal(again.value, setting.value);
        }
    }
}

static void test_bad_settings_name_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"gama=0.5", "unknown setting 'gama'"},
        {"gamma=1", "from 0 to 0.9999"},
        {"gamma", "KEY=VALUE"},
        {"cell=2.5", "whole number"},
        {"kernel=rbf", "one of chi2"},
        {"invariance=shift,spin", "some of shift"},
        {"pyramid=1x1+", "levels like"},
        {"pyramid=9x9", "sides up to 8"},
        {"words=1000", "branches (32)"},
        {"components=40", "32, 64"},
        {"channels=none", "at least one"},
        {"shift=400", "no patch fits"},
        {"pyramid=8x8", "the limit is"},
        {"c=nan", "a number from"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct error error;
        struct recipe recipe;
        assert_succeeds(recipe_named(&recipe, "Default", &error), error);
        assert_fails_with(recipe_set(&recipe, cases[c][0], &error) && recipe_check(&recipe, &error),
                          error, cases[c][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_saved_model_loads_whole),
        cmocka_unit_test(test_the_seed_alone_decides_the_file),
        cmocka_unit_test(test_every_truncation_is_named),
        cmocka_unit_test(test_any_altered_bit_is_refused),
        cmocka_unit_test(test_a_foreign_file_is_named),
        cmocka_unit_test(test_settings_survive_as_text),
        cmocka_unit_test(test_bad_settings_name_the_cause),
    };
    return cmocka_run_group_tests(tests, train_once, free_trained);
}
