/* What counts as motion, and what is left out of a view. */
#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/features/blind.h"
#include "core/memory/memory.h"
#include "tests/support/sim_robot.h"

#include <math.h>
#include <stdlib.h>

/* Noise, fading light, and every few seconds someone `width` pixels wide crossing the view. */
static const struct image *disturbed(struct robot *robot, const struct image *frame, int tick,
                                     int width)
{
    struct random random = random_seeded(1, tick);
    const uint8_t *person = second.frames[tick / 25 * 7 % FRAMES].pixels;
    int left = (tick % 25 - 10) * (WIDTH + width) / 10 - width;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH - left;
        int value = x >= 0 && x < width ? 255 - person[i / WIDTH * WIDTH + x] : frame->pixels[i];
        value = value * (400 - tick) / 400 + (int)(random_bits(&random) & 15) - 8;
        robot->canvas.pixels[i] = CLAMP(value, 0, 255);
    }
    return &robot->canvas;
}

static void a_parked_robot_adds_nothing_and_gets_no_hints(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    const struct image *view = &first.frames[FRAMES - 1];
    int keyframes = robot->keyframes;
    struct place_result result = {0};
    for (int tick = 0; tick < 225; tick++)
        result = see(robot, disturbed(robot, view, tick, 80 + tick / 25 % 3 * 120));
    assert_int_equal(result.outcome, PLACE_STANDING);
    assert_int_equal(robot->hints, 0);
    assert_int_equal(robot->keyframes, keyframes);

    for (int i = FRAMES - 1; i > FRAMES - 10; i--)
        see(robot, &first.frames[i]);
    assert_true(robot->keyframes > keyframes);
    assert_int_equal(robot->hints, 0);
}

/* Sways for half a minute, with a pause, and walks off. */
static void linger(struct robot *robot, const struct image *view, int width)
{
    for (int tick = 0; tick < 30 * FPS; tick++)
        see(robot, with_person(robot, view, width,
                               tick / (5 * FPS) == 3 ? 0 : lround(14 * sin(tick * 0.6))));
    for (int right = 0; right < WIDTH + width; right += 60)
        see(robot, with_person(robot, view, width, right));
    for (int tick = 0; tick < 2 * FPS; tick++)
        see(robot, view);
}

static void someone_who_lingers_by_a_parked_robot_is_no_travel(void **state)
{
    struct robot *robot = *state;
    const struct image *view = &first.frames[FRAMES - 1];
    for (int tick = 0; tick < 2 * FPS; tick++)
        see(robot, view);
    for (int width = 160; width <= 400; width += 120)
        linger(robot, view, width);
    assert_int_equal(robot->hints, 0);
    assert_int_equal(robot->keyframes, 1);
    for (int i = FRAMES - 1; i > FRAMES - 30; i--)
        see(robot, &first.frames[i]);
    assert_true(robot->keyframes > 1);
}

static void someone_who_stops_the_robot_is_no_loop(void **state)
{
    struct robot *robot = *state;
    for (int i = 0; i < FPS; i++)
        see(robot, &first.frames[i]);
    linger(robot, &first.frames[FPS], 400);
    assert_int_equal(robot->hints, 0);
    assert_true(robot->keyframes < 15);
}

static void someone_who_keeps_passing_a_robot_that_has_just_stopped_is_no_travel(void **state)
{
    struct robot *robot = *state;
    static uint8_t person[WIDTH * HEIGHT];
    memcpy(person, wall(robot, 2, 0, 0)->pixels, sizeof person);
    for (int width = 70; width <= 130; width += 30) {
        robot->frame.follows_cut = true;
        for (int i = 10; i <= 30; i++)
            see(robot, &first.frames[i]);
        robot->moves = 0;
        for (int tick = 0; tick < 60; tick++) {
            memcpy(robot->canvas.pixels, first.frames[30].pixels, sizeof person);
            for (int row = 0; row < HEIGHT; row++)
                memcpy(robot->canvas.pixels + row * WIDTH + tick * 17 % (WIDTH - width),
                       person + row * WIDTH, width);
            see(robot, &robot->canvas);
        }
        assert_in_range(robot->moves, 0, ROUTE_MOVES - 1);
        assert_true(robot->sighting.standing_seconds > 10);
    }
}

static void following_someone_is_not_standing(void **state)
{
    struct robot *robot = *state;
    for (int i = 0; i < FRAMES; i++)
        see(robot, with_person(robot, &first.frames[i], 120, lround(12 * sin(i * 1.3))));
    assert_true(robot->moves >= FRAMES * 2 / 3);
}

static void a_night_in_the_dark_is_no_travel(void **state)
{
    struct robot *robot = *state;
    see(robot, &first.frames[0]);
    for (int i = 0; i < 20; i++) {
        robot->frame.seconds += 9;
        assert_int_equal(see(robot, &robot->canvas).outcome, PLACE_FEATURELESS);
    }
    see(robot, &first.frames[0]);
    for (int i = 1; i < 9; i++)
        see(robot, &first.frames[i]);
    assert_int_equal(robot->hints, 0);
    assert_true(robot->sighting.travel.seconds < 4);
}

static void the_robots_own_body_is_neither_standing_nor_a_loop(void **state)
{
    struct robot *robot = *state;
    int body = WIDTH * HEIGHT / 4;
    for (int i = 0; i < 2 * FRAMES; i++) {
        memcpy(robot->canvas.pixels, first.frames[i % FRAMES].pixels, WIDTH * HEIGHT - body);
        for (int at = 0; at < body; at++)
            robot->canvas.pixels[WIDTH * HEIGHT - 1 - at] =
                second.frames[FRAMES - 1].pixels[body + at];
        struct place_result result = see(robot, &robot->canvas);
        if (result.outcome == PLACE_HINT)
            assert_true(llabs(result.match.keyframe.frame.number + FRAMES - i) <= 5);
    }
    assert_in_range(robot->hints, FRAMES * 8 / 10, FRAMES);
}

static void views_that_match_nothing_are_no_motion(void **state)
{
    struct robot *robot = *state;
    for (int seed = 0; seed < 40; seed++)
        see(robot, wall(robot, seed, 0, 0));
    assert_int_equal(robot->moves, 1);
    assert_int_equal(robot->keyframes, 1);
}

static void brief_flow_between_other_views_is_no_route(void **state)
{
    struct robot *robot = *state;
    for (int step = 0; step < 2 * ROUTE_MOVES; step++) {
        see(robot, wall(robot, 0, 24 * step, 0));
        assert_in_range(robot->sighting.unbroken_moves, 0, ROUTE_MOVES - 1);
        for (int tick = 1; tick <= FPS + 1; tick++)
            see(robot, wall(robot, 10 * step + tick, 0, 0));
    }
    assert_true(robot->moves > ROUTE_MOVES);
}

static void a_dark_dock_is_described_once(void **state)
{
    struct robot *robot = *state;
    struct random random = random_seeded(1, 0);
    for (int tick = 0; tick < 30; tick++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const bool is_lamp = abs(i % WIDTH - 200) < 20 && abs(i / WIDTH - 60) < 20;
            robot->canvas.pixels[i] = (is_lamp ? 220 : 20) + (random_bits(&random) & 7);
        }
        see(robot, &robot->canvas);
        assert_int_equal(robot->sighting.unchanged, tick > 0);
    }
    assert_true(robot->keyframes <= 1);
}

static void someone_who_is_followed_is_left_out_of_the_view(void **state)
{
    struct robot *robot = *state;
    static uint8_t person[WIDTH * HEIGHT];
    int seen_at_first = 0;
    for (int step = 0; step < 60; step++) {
        const int right = lround(15 * sin(step * 0.7));
        memcpy(person, wall(robot, 2, 100 - right, 0)->pixels, sizeof person);
        wall(robot, 1, 16 * step, 0);
        for (int row = 0; row < HEIGHT; row++)
            memcpy(robot->canvas.pixels + row * WIDTH + 110 + right,
                   person + row * WIDTH + 110 + right, 100);
        see(robot, &robot->canvas);
        const struct keypoints *keypoints = &robot->sighting.view.keypoints;
        int seen = 0;
        for (int i = 0; i < keypoint_count(keypoints); i++)
            seen += abs(keypoints->positions[i].x / POSITION_STEPS - right) < 30;
        seen_at_first = step == 0 ? seen : seen_at_first;
        assert_true(step < 45 || 2 * seen < seen_at_first);
    }
    assert_int_equal(robot->hints, 0);
}

static void a_projectors_dots_hide_neither_motion_nor_the_place(void **state)
{
    struct robot *robot = *state;
    for (int step = 0; step < 2 * FRAMES; step++) {
        struct random random = random_seeded(1, 0);
        const uint8_t *scene = (step < FRAMES ? &first : &second)->frames[step % FRAMES].pixels;
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            robot->canvas.pixels[i] = scene[i] / 4;
        for (int dot = 0; dot < 4000; dot++)
            robot->canvas.pixels[random_below(&random, WIDTH * HEIGHT - 4) + step / 9 % 4] = 230;
        robot->frame.follows_cut = step == FRAMES;
        const struct place_result result = see(robot, &robot->canvas);
        if (result.outcome == PLACE_HINT)
            assert_true(step >= FRAMES &&
                        pose_distance(second.poses[step - FRAMES],
                                      first.poses[result.match.keyframe.frame.number]) < 2);
    }
    assert_true(robot->moves >= FRAMES * 3 / 2 && robot->hints >= FRAMES * 3 / 4);
}

static void a_load_that_fills_half_the_view_is_not_standing(void **state)
{
    struct robot *robot = *state;
    static uint8_t load[WIDTH * HEIGHT / 2 + 8 * WIDTH];
    memcpy(load, wall(robot, 2, 0, 0)->pixels, sizeof load);
    for (int step = 0; step < 20; step++) {
        wall(robot, 1, 16 * step, 0);
        memcpy(robot->canvas.pixels + WIDTH * HEIGHT - sizeof load, load, sizeof load);
        see(robot, &robot->canvas);
    }
    assert_in_range(robot->moves, 15, 20);
}

static void a_screen_in_front_of_the_dock_is_no_travel(void **state)
{
    struct robot *robot = *state;
    static uint8_t film[WIDTH * HEIGHT];
    for (int step = 0; step < 30; step++) {
        memcpy(film, wall(robot, 1, 16 * step, 0)->pixels, sizeof film);
        wall(robot, 2, 0, 0);
        for (int row = 45; row < HEIGHT - 45; row++)
            memcpy(robot->canvas.pixels + row * WIDTH + 60, film + row * WIDTH, WIDTH - 120);
        see(robot, &robot->canvas);
    }
    assert_int_equal(robot->moves, 1);
}

static void odometry_decides_between_standing_and_travel(void **state)
{
    struct robot *robot = *state;
    robot->frame.has_odometry = true;
    for (int step = 0; step < 20; step++) /* a conveyor belt */
        see(robot, wall(robot, 1, 16 * step, 0));
    assert_int_equal(robot->moves, 1);
    for (int step = 0; step < 20; step++) { /* too fast to follow */
        robot->frame.odometry.x += 0.5;
        see(robot, wall(robot, 2 + step, 0, 0));
    }
    assert_int_equal(robot->keyframes, 21);
    assert_float_equal(robot->sighting.travel.metres, 10, 1e-6);

    robot->frame.odometry = (struct pose){0};
    robot->frame.odometry_epoch++;
    see(robot, &robot->canvas);
    assert_int_equal(robot->moves, 21);
}

static void add_caption(struct robot *robot)
{
    for (int i = 0; i < 24 * WIDTH; i++)
        robot->canvas.pixels[8 * WIDTH + i] = (i % WIDTH / 8 + i / WIDTH / 8) % 2 * 200;
}

static void a_caption_does_not_hide_that_the_lens_is_covered(void **state)
{
    struct robot *robot = *state;
    static struct blind_test test;
    for (int step = 0; step < 30; step++) {
        wall(robot, 1, 16 * step, 0);
        add_caption(robot);
        assert_false(blind_test_step(&test, &robot->canvas));
    }
    memset(robot->canvas.pixels, 10, WIDTH * HEIGHT);
    add_caption(robot);
    assert_false(image_is_blind(&robot->canvas));
    for (int step = 0; step < 30; step++)
        assert_true(blind_test_step(&test, &robot->canvas));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(a_parked_robot_adds_nothing_and_gets_no_hints),
        ROBOT_TEST(someone_who_lingers_by_a_parked_robot_is_no_travel),
        ROBOT_TEST(someone_who_stops_the_robot_is_no_loop),
        ROBOT_TEST(someone_who_keeps_passing_a_robot_that_has_just_stopped_is_no_travel),
        ROBOT_TEST(following_someone_is_not_standing),
        ROBOT_TEST(a_night_in_the_dark_is_no_travel),
        ROBOT_TEST(the_robots_own_body_is_neither_standing_nor_a_loop),
        ROBOT_TEST(views_that_match_nothing_are_no_motion),
        ROBOT_TEST(brief_flow_between_other_views_is_no_route),
        ROBOT_TEST(a_dark_dock_is_described_once),
        ROBOT_TEST(someone_who_is_followed_is_left_out_of_the_view),
        ROBOT_TEST(a_projectors_dots_hide_neither_motion_nor_the_place),
        ROBOT_TEST(a_load_that_fills_half_the_view_is_not_standing),
        ROBOT_TEST(a_screen_in_front_of_the_dock_is_no_travel),
        ROBOT_TEST(odometry_decides_between_standing_and_travel),
        ROBOT_TEST(a_caption_does_not_hide_that_the_lens_is_covered),
    };
    return cmocka_run_group_tests(tests, drives_record, drives_free);
}
