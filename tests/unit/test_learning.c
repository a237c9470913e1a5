/* The SVM against libsvm's own multi-class prediction, and the smaller learners. */
#include "core/base/numbers.h"
#include "core/learn/label_spreading.h"
#include "core/learn/logistic.h"
#include "core/learn/pair_svm.h"
#include "core/train/selection.h"
#include "tests/support/testing.h"

#include <libsvm/svm.h>
#include <math.h>

enum { ROOMS = 5, SIZE = 7, SAMPLES = 200 };

/* Overlapping clouds, far from the origin. */
static void draw_point(struct random *random, int room, float *point, struct svm_node *nodes)
{
    for (int i = 0; i < SIZE; i++) {
        point[i] = 5 + 2.5 * (i == room) + random_normal(random);
        nodes[i] = (struct svm_node){i + 1, point[i]};
    }
    nodes[SIZE].index = -1;
}

static void test_decisions_match_libsvm(void **state)
{
    (void)state;
    static struct svm_node nodes[SAMPLES][SIZE + 1], *rows[SAMPLES];
    double labels[SAMPLES];
    int rooms[SAMPLES];
    struct arena arena = {0};
    struct error error;
    struct random random = random_seeded(1, 0);
    struct matrix points = matrix_new(SAMPLES, SIZE, &arena);
    for (int s = 0; s < SAMPLES; s++) {
        labels[s] = rooms[s] = s % ROOMS;
        draw_point(&random, rooms[s], matrix_row(&points, s), rows[s] = nodes[s]);
    }
    struct svm_samples samples;
    struct classifier ours;
    assert_succeeds(svm_samples_prepare(&samples, &points, &arena, &error) &&
                        pair_svm_fit(&ours, &samples, rooms, ROOMS,
                                     (struct svm_settings){.cost = 3}, &arena, &error),
                    error);
    struct svm_parameter settings = {
        .kernel_type = LINEAR, .cache_size = 10, .eps = 1e-5, .C = 3 / samples.variance};
    struct svm_model *theirs = svm_train(&(struct svm_problem){SAMPLES, labels, rows}, &settings);

    struct kernels kernels = kernels_at(cpu_level_supported());
    for (int trial = 0; trial < 200; trial++) {
        float point[SIZE], worst[ROOMS];
        struct judgement found;
        double expected[ROOMS * ROOMS], closest = INFINITY;
        struct svm_node probe[SIZE + 1];
        draw_point(&random, trial % ROOMS, point, probe);
        int label = (int)svm_predict_values(theirs, probe, expected);
        classifier_judge(&ours, &kernels, point, -1, &found);
        for (int room = 0; room < ROOMS; room++)
            worst[room] = INFINITY;
        for (int first = 0, pair = 0; first < ROOMS; first++)
            for (int second = first + 1; second < ROOMS; second++, pair++) {
                worst[first] = MIN(worst[first], expected[pair]);
                worst[second] = MIN(worst[second], -expected[pair]);
                closest = MIN(closest, fabs(expected[pair]));
            }
        for (int room = 0; room < ROOMS; room++)
            assert_float_equal(found.worst[room], worst[room], 0.01);
        if (closest > 0.01)
            assert_int_equal(found.vote, label);
    }
    svm_free_and_destroy_model(&theirs);
    arena_free(&arena);
}

/* LAPACK's workspace passes 2^24 floats at this size. */
static void test_eigenvectors_of_a_large_matrix(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct error error;
    struct matrix diagonal = matrix_new(3135, 3135, &arena), top = matrix_new(2, 3135, &arena);
    float values[2];
    for (int i = 0; i < diagonal.rows; i++)
        matrix_row(&diagonal, i)[i] = i;
    assert_succeeds(matrix_top_eigenvectors(&diagonal, values, &top, &error), error);
    assert_float_equal(values[1], 3133, 1e-2);
    assert_float_equal(fabsf(matrix_row(&top, 1)[3133]), 1, 1e-5);
    arena_free(&arena);
}

/* Nodes 0 to 9 are a chain, 10 and 11 revisit node 1, and nothing leads to 12 and 13. */
static void check_spreading(bool sprinkled, const int expected[14])
{
    struct graph_edge edges[14] = {{11, 1, 1}};
    int rooms[14], count = 1;
    for (int n = 0; n < 14; n++)
        rooms[n] = n == 0 ? 0 : n == 9 ? 1 : NO_ROOM;
    for (int n = 1; n < 14; n++)
        if (n != 10 && n != 12)
            edges[count++] = (struct graph_edge){n - 1, n, 1};
    struct error error;
    assert_succeeds(labels_spread(rooms, 14, 2, edges, count, sprinkled, &error), error);
    assert_memory_equal(rooms, expected, sizeof rooms);
}

static void test_labels_spread_along_a_chain_and_across_a_revisit(void **state)
{
    (void)state;
    check_spreading(false, (int[]){0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, NO_ROOM, NO_ROOM});
    /* One sprinkled label each says that the rooms are equally large. */
    check_spreading(true, (int[]){0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, NO_ROOM, NO_ROOM});
}

static void test_logistic_regression_finds_the_true_weights(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static bool outcomes[COUNT];
    static float cues[COUNT][2];
    struct random random = random_seeded(2, 0);
    for (int i = 0; i < COUNT; i++) {
        cues[i][0] = 1;
        cues[i][1] = random_normal(&random);
        outcomes[i] = random_between(&random, 0, 1) < 1 / (1 + exp(1 - 2.0 * cues[i][1]));
    }
    float weights[2] = {5, -5};
    logistic_fit(&(struct matrix){COUNT, 2, cues[0]}, outcomes, 0.1, weights);
    assert_float_equal(weights[0], -1, 0.1);
    assert_float_equal(weights[1], 2, 0.1);
}

static void test_small_rooms_keep_their_frames_and_a_label(void **state)
{
    (void)state;
    int rooms[1010], chosen[1010], counts[3] = {0};
    for (int i = 0; i < 1010; i++)
        rooms[i] = i < 800 ? 0 : i < 1000 ? 1 : 2;
    assert_int_equal(choose_evenly(rooms, 1010, 110, 1000, chosen), 110);
    assert_in_range(chosen[49], 780, 799);
    assert_int_equal(chosen[100], 1000);

    struct random random = random_seeded(1, 0);
    keep_label_fraction(rooms, 1010, 0.02, &random);
    for (int i = 0; i < 1010; i++)
        if (rooms[i] != NO_ROOM)
            counts[rooms[i]]++;
    assert_memory_equal(counts, ((int[]){16, 4, 1}), sizeof counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_decisions_match_libsvm),
        cmocka_unit_test(test_eigenvectors_of_a_large_matrix),
        cmocka_unit_test(test_labels_spread_along_a_chain_and_across_a_revisit),
        cmocka_unit_test(test_logistic_regression_finds_the_true_weights),
        cmocka_unit_test(test_small_rooms_keep_their_frames_and_a_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
