/* Hints and keyframes on drives through the simulated flat. */
#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/loops/places.h"
#include "core/sim/sim.h"

#include <math.h>
#include <stdlib.h>

enum { FRAMES = 60, FPS = 5, RECENT_SECONDS = 6, WIDTH = SIM_WIDTH, HEIGHT = SIM_HEIGHT };

struct drive {
    struct image frames[FRAMES];
    struct pose poses[FRAMES];
};

static struct drive first, second;

struct robot {
    struct front_end *front_end;
    struct places *places;
    struct image canvas;
    int frames, hints, keyframes;
    double seconds;
};

static void record(struct drive *drive, const char *name)
{
    struct error error;
    struct sim_settings settings;
    assert_succeeds(sim_parse(name, &settings, &error), error);
    struct sim *sim = sim_new(&settings, &error);
    for (int i = 0; i < FRAMES; i++) {
        assert_succeeds(sim && image_new(&drive->frames[i], WIDTH, HEIGHT, &error), error);
        sim_render(sim, i, &drive->frames[i]);
        drive->poses[i] = sim_pose(sim, i);
    }
    sim_free(sim);
}

static int record_drives(void **state)
{
    (void)state;
    record(&first, "sim");
    record(&second, "sim:seed=2,light=cloudy");
    return 0;
}

static int start_with(void **state, double recent_seconds)
{
    static struct robot robot;
    struct error error;
    struct places_settings settings = DEFAULT_PLACES_SETTINGS;
    settings.recent_seconds = recent_seconds;
    robot = (struct robot){.front_end = front_end_new(&error),
                           .places = places_new(&settings, NULL, &error)};
    assert_succeeds(robot.places && image_new(&robot.canvas, WIDTH, HEIGHT, &error), error);
    *state = &robot;
    return 0;
}

static int start(void **state)
{
    return start_with(state, RECENT_SECONDS);
}

static int start_with_defaults(void **state)
{
    return start_with(state, DEFAULT_PLACES_SETTINGS.recent_seconds);
}

static int stop(void **state)
{
    struct robot *robot = *state;
    places_free(robot->places);
    front_end_free(robot->front_end);
    image_free(&robot->canvas);
    return 0;
}

static struct place_result see(struct robot *robot, const struct image *frame)
{
    struct place_result result;
    struct sighting sighting;
    const struct keyframe identity = {
        .frame = {.number = robot->frames++, .seconds = robot->seconds}};
    front_end_step(robot->front_end, frame, &identity.frame, &sighting);
    places_step(robot->places, &sighting, &identity, &result);
    robot->seconds += 1.0 / FPS;
    robot->hints += result.outcome == PLACE_HINT;
    robot->keyframes += result.added;
    return result;
}

static void follow(struct robot *robot, const struct drive *drive)
{
    for (int i = 0; i < FRAMES; i++)
        see(robot, &drive->frames[i]);
}

static const struct image *moved(struct robot *robot, const struct image *frame, int right,
                                 double degrees)
{
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            double u = x - right - WIDTH / 2.0, v = y - HEIGHT / 2.0;
            long from_x = lround(cosine * u + sine * v + WIDTH / 2.0);
            long from_y = lround(cosine * v - sine * u + HEIGHT / 2.0);
            robot->canvas.pixels[y * WIDTH + x] =
                frame->pixels[CLAMP(from_y, 0, HEIGHT - 1) * WIDTH + CLAMP(from_x, 0, WIDTH - 1)];
        }
    }
    return &robot->canvas;
}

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
    assert_true(robot->hints >= FRAMES * 9 / 10);
}

static void a_repeated_drive_names_the_nearest_views_and_adds_none(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    robot->seconds = 0; /* as when one recording follows another */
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
    robot->seconds += 3600;
    see(robot, &first.frames[turn - 1]);
    for (int i = turn; i >= turn / 2; i--)
        see(robot, &first.frames[i]);
    assert_int_equal(robot->hints, 0);
}

static void shift_is_where_the_scene_went(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int right = -48; right <= 48; right += 32) {
        struct place_result result = see(robot, moved(robot, &first.frames[0], right, 0));
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_float_equal(result.match.shift, (double)right / WIDTH, 0.02);
    }
}

static void a_tipped_camera_still_gets_hints(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int i = 0; i < 24; i++)
        see(robot, moved(robot, &first.frames[i], 0, i < 12 ? 35 : -35));
    assert_true(robot->hints >= 20);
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
        image_fit(&first.frames[10 * i], 4.0 / 3, 0, &frame);
        struct place_result result = see(robot, &frame);
        assert_int_equal(result.outcome, PLACE_HINT);
        assert_true(llabs(result.match.keyframe.frame.number - 10 * i) <= 2);
        image_free(&frame);
    }
}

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

    for (int i = FRAMES - 1; i > FRAMES - 6; i--)
        see(robot, &first.frames[i]);
    assert_true(robot->keyframes > keyframes);
    assert_int_equal(robot->hints, 0);
}

/* Someone `width` pixels wide, `right` of the middle. */
static void see_person(struct robot *robot, const struct image *view, int width, int right)
{
    const uint8_t *person = second.frames[FRAMES / 2].pixels;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH - WIDTH / 2 - right, row = HEIGHT - 1 - i / WIDTH;
        robot->canvas.pixels[i] = abs(x) < width / 2
                                      ? 255 - person[row * WIDTH + WIDTH / 2 + x * 3 / 4]
                                      : view->pixels[i];
    }
    see(robot, &robot->canvas);
}

/* Sways for half a minute, with a pause, and walks off. */
static void linger(struct robot *robot, const struct image *view, int width)
{
    for (int tick = 0; tick < 30 * FPS; tick++)
        see_person(robot, view, width, tick / (5 * FPS) == 3 ? 0 : lround(14 * sin(tick * 0.6)));
    for (int right = 0; right < WIDTH + width; right += 60)
        see_person(robot, view, width, right);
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
    for (int i = FRAMES - 1; i > FRAMES - 6; i--)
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
    assert_true(robot->keyframes < 30);
}

static void a_robot_that_was_carried_off_is_told_where_and_travels_on(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int tick = 0; tick < 2 * FPS; tick++)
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

static void following_someone_is_not_standing(void **state)
{
    struct robot *robot = *state;
    for (int i = 0; i < FRAMES; i++)
        see_person(robot, &first.frames[i], 120, lround(12 * sin(i * 1.3)));
    assert_true(robot->keyframes >= FRAMES * 2 / 3);
}

static void hints_stop_soon_after_parking_at_a_known_place(void **state)
{
    struct robot *robot = *state;
    follow(robot, &first);
    for (int i = 0; i < 10 * FPS; i++)
        see(robot, &first.frames[0]);
    assert_in_range(robot->hints, 1, 5 * FPS + 1);
}

static void a_night_in_the_dark_is_no_travel(void **state)
{
    struct robot *robot = *state;
    see(robot, &first.frames[0]);
    robot->seconds += 3600;
    assert_int_equal(see(robot, &robot->canvas).outcome, PLACE_FEATURELESS);
    see(robot, &first.frames[0]);
    see(robot, &first.frames[3]);
    assert_int_equal(robot->hints, 0);
    assert_int_equal(robot->keyframes, 2);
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
            assert_true(llabs(result.match.keyframe.frame.number + FRAMES - i) <= 2);
    }
    assert_true(robot->hints >= FRAMES * 9 / 10);
}

static int free_drives(void **state)
{
    (void)state;
    for (int i = 0; i < FRAMES; i++) {
        image_free(&first.frames[i]);
        image_free(&second.frames[i]);
    }
    return 0;
}

#define ROBOT_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(another_drive_is_told_where_the_first_was),
        ROBOT_TEST(a_repeated_drive_names_the_nearest_views_and_adds_none),
        ROBOT_TEST(the_recent_past_is_no_loop_even_after_a_long_stop),
        ROBOT_TEST(shift_is_where_the_scene_went),
        ROBOT_TEST(a_tipped_camera_still_gets_hints),
        ROBOT_TEST(a_change_of_working_size_keeps_the_memory),
        ROBOT_TEST(a_parked_robot_adds_nothing_and_gets_no_hints),
        ROBOT_TEST(someone_who_lingers_by_a_parked_robot_is_no_travel),
        cmocka_unit_test_setup_teardown(someone_who_stops_the_robot_is_no_loop, start_with_defaults,
                                        stop),
        ROBOT_TEST(a_robot_that_was_carried_off_is_told_where_and_travels_on),
        ROBOT_TEST(following_someone_is_not_standing),
        ROBOT_TEST(hints_stop_soon_after_parking_at_a_known_place),
        ROBOT_TEST(a_night_in_the_dark_is_no_travel),
        ROBOT_TEST(the_robots_own_body_is_neither_standing_nor_a_loop),
    };
    return cmocka_run_group_tests(tests, record_drives, free_drives);
}
