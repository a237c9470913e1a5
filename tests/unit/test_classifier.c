/* The SVM's dual form against its primal form, its part of the model file, and the 2-norm margin.
 */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/learn/pair_svm.h"
#include "core/model/classifier_layout.h"
#include "tests/support/testing.h"

#include <math.h>

enum { ROOMS = 48, WIDTH = 64, SAMPLES = 12 * ROOMS, UNLEARNT = 7 };

static struct arena arena;
static struct kernels kernels;
static struct svm_samples samples;
static struct classifier primal, dual;
static int rooms[SAMPLES];

static void draw_point(struct random *random, int room, float *point)
{
    for (int i = 0; i < WIDTH; i++)
        point[i] = 2 + 4 * (i == room) + random_normal(random);
}

static int fit_both_forms(void **state)
{
    (void)state;
    struct error error;
    struct random random = random_seeded(1, 0);
    struct matrix points = matrix_new(SAMPLES, WIDTH, &arena);
    for (int s = 0; s < SAMPLES; s++) {
        rooms[s] = s % ROOMS == UNLEARNT ? -1 : s % ROOMS;
        draw_point(&random, s % ROOMS, matrix_row(&points, s));
    }
    kernels = kernels_at(cpu_level_supported());
    assert_succeeds(svm_samples_prepare(&samples, &points, &arena, &error) &&
                        pair_svm_fit(&primal, &samples, rooms, ROOMS,
                                     (struct svm_settings){.cost = 10}, &arena, &error) &&
                        pair_svm_fit(&dual, &samples, rooms, ROOMS,
                                     (struct svm_settings){.cost = 10, .shortlist = true}, &arena,
                                     &error),
                    error);
    return 0;
}

static int free_both_forms(void **state)
{
    (void)state;
    arena_free(&arena);
    return 0;
}

static void test_the_shortlist_judges_as_all_pairs_do(void **state)
{
    (void)state;
    struct random random = random_seeded(2, 0);
    int winners = 0, same_rival = 0;
    assert_true(dual.support.count && !primal.support.count);
    for (int trial = 0; trial < 400; trial++) {
        float point[WIDTH];
        struct judgement exact, found;
        const int left_out = trial % 5 ? -1 : trial % ROOMS;
        draw_point(&random, trial % ROOMS, point);
        classifier_judge(&primal, &kernels, point, left_out, &exact);
        classifier_judge(&dual, &kernels, point, left_out, &found);
        for (int room = 0; room < ROOMS; room++)
            if (room == left_out || room == UNLEARNT)
                assert_true(found.margins[room] < -5 && found.worst[room] < -5);
            else if (exact.worst[room] < -0.1f)
                assert_true(found.margins[room] < 0);
        if (exact.worst[exact.vote] > 0.1f) {
            winners++;
            assert_int_equal(found.vote, exact.vote);
            assert_true(found.worst[found.vote] > exact.worst[exact.vote] - 0.05f);
            same_rival += found.worst[found.vote] < exact.worst[exact.vote] + 0.05f;
        }
    }
    assert_true(winners > 200 && same_rival > 0.9 * winners);
}

static bool read_back(uint8_t *file, size_t size, struct classifier *classifier,
                      struct error *error)
{
    struct archive archive = {ARCHIVE_READ, file, size, .version = 2, .error = error};
    *classifier = (struct classifier){0};
    classifier_transfer(&archive, classifier, ROOMS, WIDTH);
    return !archive.failed;
}

static void test_the_dual_form_is_stored_and_checked(void **state)
{
    (void)state;
    struct error error;
    struct classifier copy = dual;
    struct archive archive = {ARCHIVE_MEASURE, .version = 2, .error = &error};
    classifier_transfer(&archive, &copy, ROOMS, WIDTH);
    const size_t size = archive.position;
    uint8_t *file = arena_take(&arena, size, 1);
    archive = (struct archive){ARCHIVE_WRITE, file, size, .version = 2, .error = &error};
    classifier_transfer(&archive, &copy, ROOMS, WIDTH);

    struct judgement before = {0}, after = {0};
    assert_succeeds(read_back(file, size, &copy, &error), error);
    classifier_judge(&dual, &kernels, samples.points.values, -1, &before);
    classifier_judge(&copy, &kernels, samples.points.values, -1, &after);
    assert_memory_equal(&before, &after, sizeof before);
    copy.support.starts[3] = SAMPLES + 1;
    assert_fails_with(read_back(file, size, &copy, &error), error, "support vectors");
}

/* The 2-norm objective |w|^2 / 2 + C / 2 sum of slack^2 is smooth, so its gradient vanishes:
 * w = C sum of y slack x, and sum of y slack = 0. */
static void test_the_squared_loss_is_at_its_minimum(void **state)
{
    (void)state;
    struct error error;
    struct classifier classifier;
    int sides[SAMPLES];
    for (int s = 0; s < SAMPLES; s++)
        sides[s] = s % ROOMS % 2;
    const struct svm_settings settings = {.cost = 3, .squared_loss = true};
    assert_succeeds(pair_svm_fit(&classifier, &samples, sides, 2, settings, &arena, &error), error);
    double pull[WIDTH] = {0}, balance = 0;
    for (int s = 0; s < SAMPLES; s++) {
        const float *point = matrix_row(&samples.points, s);
        struct judgement judgement;
        classifier_judge(&classifier, &kernels, point, -1, &judgement);
        const double force = (sides[s] ? -1 : 1) * MAX(1 - judgement.worst[sides[s]], 0);
        balance += force / SAMPLES;
        for (int i = 0; i < WIDTH; i++)
            pull[i] += settings.cost / samples.variance * force * (point[i] - samples.mean[i]);
    }
    assert_float_equal(balance, 0, 1e-3);
    for (int i = 0; i < WIDTH; i++)
        assert_float_equal(classifier.weights[i], pull[i], 2e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_shortlist_judges_as_all_pairs_do),
        cmocka_unit_test(test_the_dual_form_is_stored_and_checked),
        cmocka_unit_test(test_the_squared_loss_is_at_its_minimum),
    };
    return cmocka_run_group_tests(tests, fit_both_forms, free_both_forms);
}
