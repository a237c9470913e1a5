/* Which frames get hints, and which become keyframes. */
#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/loops/sequences.h"
#include "tests/support/sim_robot.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void another_drive_is_told_where_the_first_was(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    assert_int_equal(robot->hints, 0);
    for (int i = 0; i < FRAMES; i++) {
        struct place_result result = see(robot, &second.frames[i]);
        if (result.outcome != PLACE_HINT)
            continue;
        assert_in_range(result.match.keyframe.frame.number, 0, FRAMES - 1);
        struct pose now = second.poses[i], then = first.poses[result.match.keyframe.frame.number];
        assert_true(hypot(now.x - then.x, now.y - then.y) < 1);
    }
    assert_true(robot->hints >= FRAMES * 8 / 10);
}

static void a_repeated_drive_names_the_nearest_views_and_adds_none(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    robot->frame.seconds = 0; /* as when one recording follows another */
    for (int i = 0; i < FRAMES; i++) {
        struct place_result result = see(robot, &first.frames[i]);
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_true(llabs(result.match.keyframe.frame.number - i) <= 2);
        assert_false(result.added);
    }
}

static void the_recent_past_is_no_loop_even_after_a_long_stop(void **state)
{
    struct robot *robot = *state;
    int turn = RECENT_SECONDS * FPS / 3;
    for (int i = 0; i < turn; i++)
        see(robot, &first.frames[i]);
    for (int i = 0; i < 20; i++) {
        robot->frame.seconds += 9;
        see(robot, &first.frames[turn - 1]);
    }
    for (int i = turn; i >= turn / 2; i--)
        see(robot, &first.frames[i]);
    assert_int_equal(robot->hints, 0);
}

static void shift_is_where_the_scene_went(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int right = -48; right <= 48; right += 32) {
        robot->frame.follows_cut = true;
        struct place_result result = see(robot, moved(robot, &first.frames[0], right, 0));
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_float_equal(result.match.shift, (double)right / WIDTH, 0.02);
    }
}

static void a_tipped_camera_still_gets_hints(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int i = 0; i < FRAMES; i++)
        see(robot, moved(robot, &first.frames[i], 0, i < FRAMES / 2 ? 35 : -35));
    assert_true(robot->hints >= FRAMES * 2 / 3);
}

static void a_change_of_working_size_keeps_the_memory(void **state)
{
    struct robot *robot = *state;
    struct error error;
    follow(robot, &first);
    static const int sizes[][2] = {{160, 120}, {640, 360}, {333, 777}};
    for (int i = 0; i < (int)COUNT_OF(sizes); i++) {
        struct image frame;
        assert_succeeds(image_new(&frame, sizes[i][0], sizes[i][1], &error), error);
        robot->frame.follows_cut = true;
        image_fit(&first.frames[10 * i], 4.0 / 3, 0, &frame);
        struct place_result result = see(robot, &frame);
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_true(llabs(result.match.keyframe.frame.number - 10 * i) <= 2);
        image_free(&frame);
    }
}

static void a_kidnapped_robot_is_told_where_and_travels_on(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int tick = 0; tick < 3 * FPS; tick++)
        see(robot, &first.frames[FRAMES - 1]);
    assert_int_equal(see(robot, &second.frames[0]).outcome, PLACE_HINT);
    struct place_result result = {0};
    for (int tick = 0; tick < 10 * FPS; tick++)
        result = see(robot, &second.frames[0]);
    assert_int_equal(result.outcome, PLACE_STANDING);
    robot->hints = 0;
    for (int i = 0; i < FRAMES / 2; i++)
        see(robot, &second.frames[i]);
    assert_true(robot->hints >= FRAMES / 2 - FPS);
}

static void hints_stop_soon_after_parking_at_a_known_place(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int i = 0; i < 10 * FPS; i++)
        see(robot, &first.frames[0]);
    assert_in_range(robot->hints, 1, 5 * FPS + 1);
}

/* Along wall `seed`, by 16 pixels and 0.2 m a frame. */
static void drive_along(struct robot *robot, int seed, int from, int to)
{
    for (int step = from; step < to; step++) {
        robot->frame.odometry.x += 0.2;
        see(robot, wall(robot, seed, 16 * step, 0));
    }
}

static void one_look_is_no_loop_but_a_stretch_is(void **state)
{
    struct robot *robot = *state;
    drive_along(robot, 1, 0, 40);
    drive_along(robot, 2, 0, 40);
    drive_along(robot, 1, 20, 21);
    drive_along(robot, 3, 0, 10);
    assert_int_equal(robot->hints, 0);
    drive_along(robot, 1, 10, 30);
    assert_in_range(robot->hints, 16, 19);
}

/* A view of the wall behind a door frame, which is the same wherever it is. */
static const struct image *with_door(struct robot *robot, int seed, int step)
{
    static uint8_t door[WIDTH * HEIGHT];
    memcpy(door, wall(robot, 0, 16 * step, 0)->pixels, sizeof door);
    wall(robot, seed, 16 * step, 0);
    memcpy(robot->canvas.pixels, door, sizeof door / 2);
    return &robot->canvas;
}

static void a_view_that_matches_several_places_is_none_of_them(void **state)
{
    struct robot *robot = *state;
    for (int floor = 1; floor <= 3; floor++) {
        snprintf(robot->frame.map, sizeof robot->frame.map, "floor %d", floor);
        for (int step = 0; step < 40; step++)
            see(robot, with_door(robot, floor, step));
    }
    assert_int_equal(robot->hints, 0); /* other maps are never one place */
    strcpy(robot->frame.map, "");
    robot->frame.follows_cut = true;
    for (int step = 0; step < 25; step++)
        see(robot, with_door(robot, 4, step));
    assert_int_equal(robot->hints, 0);

    strcpy(robot->frame.map, "floor 2");
    robot->frame.follows_cut = true;
    const struct place_result result = see(robot, with_door(robot, 2, 35));
    assert_int_equal(result.outcome, PLACE_HINT);
    assert_string_equal(result.match.keyframe.frame.map, "floor 2");
}

static void a_route_that_is_stored_twice_is_no_rival_to_itself(void **state)
{
    struct robot *robot = *state;
    for (int lap = 0; lap < 3; lap++) {
        robot->hints = 0;
        robot->frame.follows_cut = true;
        for (int step = 0; step < 40; step++) {
            wall(robot, 1, 16 * step, 0);
            memset(robot->canvas.pixels + lap * WIDTH * HEIGHT / 3, 0, WIDTH * HEIGHT / 3);
            see(robot, &robot->canvas);
        }
        assert_true(lap == 0 || robot->hints >= 36);
    }
}

static void a_load_is_no_loop_at_the_next_start_or_when_it_is_next_carried(void **state)
{
    struct robot *robot = *state;
    static uint8_t load[WIDTH * HEIGHT / 3];
    memcpy(load, wall(robot, 0, 0, 0)->pixels, sizeof load);
    for (int seed = 1; seed <= 4; seed++) {
        robot->frame.follows_cut = seed == 2;
        for (int step = 0; step < 60; step++) {
            wall(robot, seed, 16 * step, 0);
            if (step < 15)
                memcpy(robot->canvas.pixels + 2 * sizeof load, load, sizeof load);
            see(robot, &robot->canvas);
            if (step == 1)
                places_save(robot->places);
        }
    }
    assert_int_equal(robot->hints, 0);
    drive_along(robot, 1, 0, 15);
    assert_in_range(robot->hints, 8, 15);
}

static void min_score_changes_neither_scores_nor_the_memory(void **state)
{
    struct robot *robot = *state;
    struct error error;
    struct places_settings settings = DEFAULT_PLACES_SETTINGS;
    settings.recent_seconds = RECENT_SECONDS;
    settings.max_keyframes = 60;
    places_free(robot->places);
    robot->places = places_new(&settings, NULL, &error);
    settings.min_score = 0;
    struct places *eager = places_new(&settings, NULL, &error);
    assert_succeeds(robot->places && eager, error);
    int hints = 0;
    for (int step = 0; step < 90; step++) {
        static uint8_t strip[WIDTH * HEIGHT / 5];
        memcpy(strip, wall(robot, 1, 16 * 5, 0)->pixels, sizeof strip);
        wall(robot, 1, 16 * step, 0);
        if (step == 55)
            memcpy(robot->canvas.pixels, strip, sizeof strip);
        const struct keyframe identity = {.frame = robot->frame};
        struct place_result other, result = see(robot, &robot->canvas);
        places_step(eager, &robot->sighting, &identity, &other);
        assert_true(other.match.score == result.match.score);
        assert_int_equal(other.evicted.frame.number, result.evicted.frame.number);
        hints += other.outcome == PLACE_HINT;
    }
    assert_true(hints > robot->hints);
    places_free(eager);
}

static void matches_that_lead_nowhere_make_the_next_one_suspect(void **state)
{
    (void)state;
    struct error error;
    struct memory *memory = memory_new(&DEFAULT_PLACES_SETTINGS, NULL, &error);
    assert_succeeds(memory, error);
    struct sequences sequences = {0};
    sequences_reset(&sequences);
    float log_odds[30];
    for (int i = 0; i < (int)COUNT_OF(log_odds); i++) {
        const struct finding lone = {.id = 100 * (i + 1), .cells = 25, .share = 0.3f};
        sequences_step(&sequences, memory,
                       &(struct observation){&(struct frame){0}, 0, 1, &lone, 1}, &log_odds[i]);
    }
    assert_true(log_odds[29] < log_odds[4] - 2);
    memory_free(memory);
}

static void a_corridor_closes_from_its_other_side(void **state)
{
    struct robot *robot = *state;
    for (int step = 0; step < 50; step++)
        see(robot, corridor(robot, 0.15 * step, -0.5));
    robot->frame.follows_cut = true;
    for (int step = 0; step < 50; step++) {
        const struct place_result result = see(robot, corridor(robot, 0.15 * step, 0.5));
        if (result.outcome == PLACE_HINT)
            assert_true(llabs(result.match.keyframe.frame.number - step) <= 11);
    }
    assert_in_range(robot->hints, 25, 50);
}

static void odometry_holds_a_look_alike_off(void **state)
{
    struct robot *robot = *state;
    robot->frame.has_odometry = true;
    drive_along(robot, 1, 0, 40);
    drive_along(robot, 2, 0, 40);
    drive_along(robot, 1, 10, 13); /* 14 m from where it was */
    assert_int_equal(robot->hints, 0);
    drive_along(robot, 3, 0, 10);
    robot->frame.odometry.x = 2;
    drive_along(robot, 1, 10, 13);
    assert_true(robot->hints > 0);
}

static void a_camera_that_looks_up_knows_a_place_on_any_heading(void **state)
{
    struct robot *robot = *state;
    static uint8_t pixels[WIDTH * HEIGHT];
    const struct image ceiling = {WIDTH, HEIGHT, WIDTH, pixels};
    robot->frame.camera.mount = MOUNT_UP;
    for (int degrees = 0; degrees < 400; degrees += 130) {
        robot->hints = 0;
        robot->frame.follows_cut = true;
        for (int step = 0; step < 20; step++) {
            memcpy(pixels, wall(robot, 1, 16 * step, 0)->pixels, sizeof pixels);
            see(robot, moved(robot, &ceiling, 0, degrees));
        }
        assert_true(degrees == 0 || robot->hints >= 13);
    }
}

static void a_panorama_knows_a_place_on_any_heading(void **state)
{
    struct robot *robot = *state;
    robot->frame.camera.mount = MOUNT_PANORAMA;
    follow(robot, &first);
    for (int right = -150; right <= 150; right += 100) {
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            robot->canvas.pixels[i - i % WIDTH + (i + WIDTH + right) % WIDTH] =
                first.frames[9].pixels[i];
        robot->frame.follows_cut = true;
        const struct place_result result = see(robot, &robot->canvas);
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_float_equal(result.match.shift, (double)right / WIDTH, 0.02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(another_drive_is_told_where_the_first_was),
        ROBOT_TEST(a_repeated_drive_names_the_nearest_views_and_adds_none),
        ROBOT_TEST(the_recent_past_is_no_loop_even_after_a_long_stop),
        ROBOT_TEST(shift_is_where_the_scene_went),
        ROBOT_TEST(a_tipped_camera_still_gets_hints),
        ROBOT_TEST(a_change_of_working_size_keeps_the_memory),
        ROBOT_TEST(a_kidnapped_robot_is_told_where_and_travels_on),
        ROBOT_TEST(hints_stop_soon_after_parking_at_a_known_place),
        ROBOT_TEST(one_look_is_no_loop_but_a_stretch_is),
        ROBOT_TEST(a_view_that_matches_several_places_is_none_of_them),
        ROBOT_TEST(a_route_that_is_stored_twice_is_no_rival_to_itself),
        ROBOT_TEST(a_load_is_no_loop_at_the_next_start_or_when_it_is_next_carried),
        ROBOT_TEST(min_score_changes_neither_scores_nor_the_memory),
        cmocka_unit_test(matches_that_lead_nowhere_make_the_next_one_suspect),
        ROBOT_TEST(a_corridor_closes_from_its_other_side),
        ROBOT_TEST(odometry_holds_a_look_alike_off),
        ROBOT_TEST(a_camera_that_looks_up_knows_a_place_on_any_heading),
        ROBOT_TEST(a_panorama_knows_a_place_on_any_heading),
    };
    return cmocka_run_group_tests(tests, drives_record, drives_free);
}
