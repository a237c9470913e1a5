/* The measures of eval, on drives small enough to score by hand. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/score/mistakes.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { TAUGHT_ROOMS = 4, LONGEST_DRIVE = 64 };

struct drive {
    struct verdict verdicts[LONGEST_DRIVE];
    int count;
};

static int room_of(char letter)
{
    return letter == '.' ? NO_ROOM : (letter | ' ') - 'a';
}

/* A letter a frame. Rooms a to d are taught, and '.' is no label. In `said`, a capital is a best
 * room that is withheld as unknown, and '.' is blind. */
static struct drive drive_of(const char *truth, const char *said)
{
    struct drive drive = {.count = (int)strlen(truth)};
    assert_int_equal(strlen(said), drive.count);
    for (int i = 0; i < drive.count; i++) {
        enum room_state withheld = said[i] == '.' ? ROOM_BLIND : ROOM_UNKNOWN;
        bool named = said[i] >= 'a';
        drive.verdicts[i] = (struct verdict){.truth = room_of(truth[i]),
                                             .raw = room_of(said[i]),
                                             .best = room_of(said[i]),
                                             .room = named ? room_of(said[i]) : NO_ROOM,
                                             .state = named ? ROOM_KNOWN : withheld,
                                             .confidence = 1};
    }
    return drive;
}

static struct measures measure(struct drive drive)
{
    struct measures measures;
    struct error error;
    assert_true(measures_compute(&measures, drive.verdicts, drive.count, TAUGHT_ROOMS, &error));
    return measures;
}

static double value_of(enum measure which, const char *truth, const char *said)
{
    return measure(drive_of(truth, said)).values[which];
}

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) < 1e-6)

static void shares_count_the_frames_that_bear_on_them(void **state)
{
    (void)state;
    struct drive drive = drive_of("aaaaaxxxy...", "aabA.aAAAaAA");
    drive.verdicts[0].raw = 2;
    drive.verdicts[1].trained_on = true;
    struct measures measures = measure(drive);
    assert_int_equal(measures.taught, 5);
    assert_int_equal(measures.untaught, 4);
    assert_int_equal(measures.unlabelled, 3);
    assert_int_equal(measures.trained_on, 1);
    assert_near(measures.values[RAW_RIGHT], 2. / 5);
    assert_near(measures.values[BEST_RIGHT], 3. / 5);
    assert_near(measures.values[ROOM_NAMED], 3. / 5);
    assert_near(measures.values[RIGHT_WHEN_NAMED], 2. / 4);
    assert_near(measures.values[NULL_WHEN_UNTAUGHT], 3. / 4);
    assert_near(measures.values[NULL_WHEN_UNLABELLED], 2. / 3);
    assert_near(measures.values[BLIND_SHARE], 1. / 12);
}

static void a_measure_without_frames_is_not_defined(void **state)
{
    (void)state;
    struct measures empty = measure(drive_of("", "")), unlabelled = measure(drive_of("..", "aA"));
    for (enum measure which = 0; which < MEASURE_COUNT; which++) {
        assert_true(isnan(empty.values[which]));
        assert_int_equal(!isnan(unlabelled.values[which]),
                         which == NULL_WHEN_UNLABELLED || which == BLIND_SHARE);
    }
}

static void changes_are_between_named_rooms(void **state)
{
    (void)state;
    assert_near(value_of(CHANGES_PER_TRUE_CHANGE, "aaaabbbb", "aAa.abbb"), 1);
    assert_near(value_of(CHANGES_PER_TRUE_CHANGE, "aaaabbbb", "aaCC.bbb"), 1);
    assert_near(value_of(CHANGES_PER_TRUE_CHANGE, "aaaabbbb", "acaabbbb"), 3);
    assert_near(value_of(CHANGES_PER_TRUE_CHANGE, "aa..abbb", "aacdabbb"), 1);
    assert_true(isnan(value_of(CHANGES_PER_TRUE_CHANGE, "aaaa", "abab")));
}

static void a_delay_lasts_until_the_new_room_is_published(void **state)
{
    (void)state;
    assert_near(value_of(MEDIAN_DELAY, "aabbbb", "aaaabb"), 2);
    assert_near(value_of(MEDIAN_DELAY, "aabbbb", "abbbbb"), 0);
    assert_near(value_of(MEDIAN_DELAY, "aabbbb", "aaBBBb"), 3);
    assert_near(value_of(MEDIAN_DELAY, "abbbccc", "aabbbbc"), 1.5);
}

static void a_missed_change_is_slower_than_any_other(void **state)
{
    (void)state;
    assert_near(value_of(MEDIAN_DELAY, "abcccdd", "aaabcdd"), 2);
    assert_near(value_of(CHANGES_MISSED, "abcccdd", "aaabcdd"), 1. / 3);
    assert_true(isinf(value_of(MEDIAN_DELAY, "abc", "aac")));
    assert_string_equal(measure_figure(MEDIAN_DELAY, INFINITY).text, "never");
}

static void calibration_errors_cancel_only_within_a_bin(void **state)
{
    (void)state;
    static const float confidences[] = {0.72F, 0.78F, 0.75F, 0.75F, 0.2F, 1, 0.5F};
    struct drive drive = drive_of("aaaaaax", "aaababa");
    for (int i = 0; i < drive.count; i++)
        drive.verdicts[i].confidence = confidences[i];
    assert_near(measure(drive).values[CALIBRATION_ERROR], (0 + 0.8 + 1 + 0.5) / 7);
}

static struct pose_error error_at(struct pose published, const char *map, struct frame truth)
{
    /* Long along the diagonal x = y: the deviations are 0.44 m along it and 0.1 m across. */
    struct location location = {true, .pose = {published, {{0.1, 0.09}, {0.09, 0.1}}}};
    snprintf(location.map, sizeof location.map, "%s", map);
    return pose_error_of(&location, &truth);
}

static void poses_are_judged_by_distance_heading_ellipse_and_map(void **state)
{
    (void)state;
    const struct frame truth = {.has_pose = true, .pose = {0, 0, 3.1}, .map = "cellar"};
    const struct pose_error errors[] = {
        error_at((struct pose){0.3, 0.3, -3.1}, "cellar", truth),
        error_at((struct pose){0.3, -0.3, 2.9}, "", truth),
        error_at((struct pose){1.5, 0, 3.1}, "cellar", truth),
        error_at(truth.pose, "attic", truth),
        error_at(truth.pose, "attic", (struct frame){.has_pose = true, .pose = {0.6, 0.6, NAN}}),
        error_at(truth.pose, "cellar", (struct frame){0}),
        pose_error_of(&(struct location){.located = false}, &truth),
    };
    struct drive drive = drive_of(".......", "aaaaaaa");
    for (int i = 0; i < drive.count; i++)
        drive.verdicts[i].pose = errors[i];
    struct measures measures = measure(drive);
    assert_int_equal(measures.posed, 6);
    assert_near(measures.values[LOCATED], 6. / 7);
    assert_near(measures.values[LOCATED_WITHIN_1M], 3. / 5);
    assert_near(measures.values[LOCATED_WITHIN_2M], 4. / 5);
    assert_near(measures.values[MEDIAN_ERROR], hypot(0.6, 0.6));
    assert_near(measures.values[INSIDE_ELLIPSE], 2. / 5);
    assert_near(measures.values[WITHIN_1M], 3. / 6);
    assert_near(measures.values[WITHIN_HALF_M_10DEG], 1. / 5);
}

static void the_mean_weighs_tours_alike_and_skips_what_they_lack(void **state)
{
    (void)state;
    struct measures each[] = {measure(drive_of("aaaaaaaa", "aaaaaaaa")),
                              measure(drive_of("aa", "ab")), measure(drive_of("....", "aAAA"))};
    struct measures mean = measures_mean(each, COUNT_OF(each));
    assert_int_equal(mean.frames, 14);
    assert_near(mean.values[BEST_RIGHT], 0.75);
    assert_near(mean.values[NULL_WHEN_UNLABELLED], 0.75);
    assert_true(isnan(mean.values[NULL_WHEN_UNTAUGHT]));
}

static void the_worst_mistakes_are_the_longest_and_distinct(void **state)
{
    (void)state;
    struct drive drive = drive_of("aaaaaaaabbbbbcccccxxxxxx", "bbabbbaaCCCCCddddaAAAAAA");
    const struct span recordings[] = {{0, 15}, {15, 9}};
    struct mistake worst[8];
    assert_int_equal(mistakes_worst(drive.verdicts, recordings, 2, TAUGHT_ROOMS, worst, 8), 4);
    const struct span expected[] = {{8, 5}, {3, 3}, {13, 2}, {17, 1}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(&worst[i].span, &expected[i], sizeof(struct span));
}

static void a_short_list_of_mistakes_begins_the_full_one(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        struct drive drive = {.count = LONGEST_DRIVE};
        for (int i = 0; i < drive.count; i++)
            drive.verdicts[i] = (struct verdict){.truth = i / 8 % TAUGHT_ROOMS,
                                                 .best = (int)random_below(&random, TAUGHT_ROOMS),
                                                 .confidence = random_between(&random, 0, 1)};
        struct span whole = {0, drive.count};
        struct mistake all[TAUGHT_ROOMS * TAUGHT_ROOMS], few[3];
        int count = mistakes_worst(drive.verdicts, &whole, 1, TAUGHT_ROOMS, all, COUNT_OF(all));
        assert_int_equal(mistakes_worst(drive.verdicts, &whole, 1, TAUGHT_ROOMS, few, 3), 3);
        for (int i = 0; i < 3; i++)
            assert_int_equal(few[i].surest, all[i].surest);
        for (int i = 1; i < count; i++)
            assert_true(all[i - 1].span.count >= all[i].span.count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_count_the_frames_that_bear_on_them),
        cmocka_unit_test(a_measure_without_frames_is_not_defined),
        cmocka_unit_test(changes_are_between_named_rooms),
        cmocka_unit_test(a_delay_lasts_until_the_new_room_is_published),
        cmocka_unit_test(a_missed_change_is_slower_than_any_other),
        cmocka_unit_test(calibration_errors_cancel_only_within_a_bin),
        cmocka_unit_test(poses_are_judged_by_distance_heading_ellipse_and_map),
        cmocka_unit_test(the_mean_weighs_tours_alike_and_skips_what_they_lack),
        cmocka_unit_test(the_worst_mistakes_are_the_longest_and_distinct),
        cmocka_unit_test(a_short_list_of_mistakes_begins_the_full_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
