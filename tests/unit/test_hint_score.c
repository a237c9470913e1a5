/* Precision and recall on tours small enough to count by hand. */
#include "tests/support/testing.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/score/hint_score.h"

#include <math.h>

#define POSE(tour, east, degrees)                                                                  \
    {                                                                                              \
        .recording = (tour), .has_pose = true, .pose.x = (east),                                   \
        .pose.heading = (degrees)*M_PI / 180                                                       \
    }

static struct frame frames[] = {
    POSE(0, -0.5, 175), POSE(0, 10, 0), POSE(0, 20, 0),
    POSE(1, 0.4, -175), /* a revisit, across the wrap of the heading; hinted rightly */
    POSE(1, 11.5, 40),  /* no revisit, but its hint is right */
    POSE(1, 20, 50),    /* the heading is too far off: wrong */
    POSE(1, 20, 0),     /* a revisit whose guess is right, but scores too little */
    POSE(1, 10, 0),     /* a revisit with a wrong hint */
    {.recording = 1},   /* no truth */
};
static const struct hint_guess GUESSES[] = {
    {-1, 0}, {-1, 0}, {-1, 0}, {0, 0.99f}, {1, 0.98f}, {2, 0.97f}, {2, 0.5f}, {0, 0.96f}, {0, 1}};
static const struct tour TOUR = {.frame_count = COUNT_OF(frames), .frames = frames};

static bool score_pairs(const char *text, struct hint_score *score, struct error *error)
{
    char path[PATH_MAX];
    return file_replace(scratch_path(path, "pairs.csv"), text, strlen(text), 0600, error) &&
           hint_score_compute(&TOUR, GUESSES, &DEFAULT_PLACES_SETTINGS, path, score, error);
}

static void assert_counts(struct hint_score *score, int hints, int right, int revisits,
                          int recalled)
{
    assert_int_equal(score->hints, hints);
    assert_int_equal(score->right, right);
    assert_int_equal(score->revisits, revisits);
    assert_int_equal(score->recalled, recalled);
    hint_score_free(score);
}

static void poses_judge_joined_tours(void **state)
{
    (void)state;
    struct error error;
    struct hint_score score;
    assert_succeeds(
        hint_score_compute(&TOUR, GUESSES, &DEFAULT_PLACES_SETTINGS, NULL, &score, &error), error);
    assert_float_equal(score.precision, 0.5, 1e-6);
    assert_float_equal(score.recall, 1.0 / 3, 1e-6);
    assert_float_equal(score.within_2m, 0.75, 1e-6);
    assert_int_equal(score.point_count, 5);
    assert_float_equal(score.curve[0].precision, 1, 1e-6);
    assert_float_equal(score.curve[4].precision, 0.6, 1e-6);
    assert_float_equal(score.curve[4].recall, 2.0 / 3, 1e-6);
    assert_counts(&score, 4, 2, 3, 1);
}

static void in_one_tour_standing_is_no_revisit(void **state)
{
    (void)state;
    enum { STANDING = 100, AWAY = 30, COUNT = STANDING + AWAY + 1 };
    struct frame drive[COUNT];
    struct hint_guess none[COUNT];
    struct hint_score score;
    struct error error;
    for (int i = 0; i < COUNT; i++) {
        bool away = i >= STANDING && i < STANDING + AWAY;
        drive[i] = (struct frame){.seconds = i, .has_pose = true, .pose.x = away ? 2 * i : 0};
        none[i] = (struct hint_guess){-1, 0};
    }
    assert_succeeds(hint_score_compute(&(struct tour){.frame_count = COUNT, .frames = drive}, none,
                                       &DEFAULT_PLACES_SETTINGS, NULL, &score, &error),
                    error);
    assert_true(isnan(score.precision));
    assert_counts(&score, 0, 0, 1, 0);
}

static void pairs_count_in_either_order(void **state)
{
    (void)state;
    struct error error;
    struct hint_score score = {0};
    assert_succeeds(
        score_pairs("Match;Frame\r\n0;3\r\n1;3\r\n\r\n4;1\r\n1;7\r\n2;2\r\n", &score, &error),
        error);
    assert_true(isnan(score.within_2m));
    assert_counts(&score, 5, 2, 3, 2);
}

static void a_bad_pair_is_named(void **state)
{
    (void)state;
    static const char *const lists[] = {"frame,match\n3,0\n9,0\n", "frame,match\n3,0\n3,-1\n",
                                        "frame,match\n3,0\n3.5,0\n", "frame,match\n3,0\n3,\n"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct error error;
        struct hint_score score;
        assert_fails_with(score_pairs(lists[i], &score, &error), error, "pairs.csv:3");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poses_judge_joined_tours),
        cmocka_unit_test(in_one_tour_standing_is_no_revisit),
        cmocka_unit_test(pairs_count_in_either_order),
        cmocka_unit_test(a_bad_pair_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
