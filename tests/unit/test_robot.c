/* The robot's readings, turned into each frame's odometry, pose and map. */
#include "core/base/random.h"
#include "daemon/input/robot.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>

static struct robot robot;

static int64_t stamp_at(double seconds)
{
    return INT64_C(1800000000000000000) + llround(seconds * 1e9);
}

static int start(void **state)
{
    (void)state;
    memset(&robot, 0, sizeof robot);
    robot_init(&robot, 7);
    return 0;
}

static bool say(enum reading_kind kind, double seconds, struct pose pose, double variance)
{
    struct reading reading = {kind, stamp_at(seconds), {pose, {{variance}, {0, variance}}}, ""};
    return robot_add(&robot, &reading);
}

static void name_map(double seconds, const char *name)
{
    struct reading reading = {.kind = READING_MAP, .stamp = stamp_at(seconds)};
    snprintf(reading.map, sizeof reading.map, "%s", name);
    robot_add(&robot, &reading);
}

static struct frame look_up(double seconds)
{
    struct frame frame = {.stamp = stamp_at(seconds)};
    robot_describe(&robot, &frame);
    return frame;
}

/* Frames of one `scene` show the same picture. */
static struct frame see(double seconds, int scene)
{
    uint8_t pixels[64 * 48];
    struct random random = random_seeded(scene, 0);
    for (size_t index = 0; index < sizeof pixels; index++)
        pixels[index] = (uint8_t)random_bits(&random);
    robot_see(&robot, &(struct image){64, 48, 64, pixels}, stamp_at(seconds));
    return look_up(seconds);
}

static struct frame see_moving(double seconds)
{
    return see(seconds, 1000 + (int)lround(1000 * seconds));
}

static void assert_near(struct pose got, struct pose wanted, double tolerance)
{
    assert_float_equal(pose_distance(got, wanted) + fabs(angle_wrap(got.heading - wanted.heading)),
                       0, tolerance + 1e-9);
}

/* Round a circle at 0.5 m/s, through every heading. */
static struct pose circling(double seconds)
{
    return (struct pose){sin(seconds / 2), 1 - cos(seconds / 2), angle_wrap(seconds / 2)};
}

static const struct pose ODOMETRY_ORIGIN = {10, -4, 2.5}, DOCK = {3, 4, 1};

static struct pose in_map(double seconds)
{
    return pose_compose(ODOMETRY_ORIGIN, circling(seconds));
}

static void late_and_sparse_readings_give_each_frame_its_own(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int tick = 0; tick < 6000; tick++) { /* long enough to go round the ring */
        double now = 1 + tick / 50.0, captured = now + random_between(&random, 0, 0.019);
        say(READING_ODOMETRY, now - 0.1, circling(now - 0.1), 0);
        if (tick % 25 == 0)
            say(READING_POSE, now - 0.1, in_map(now - 0.1), 0.01);
        if (tick % 10 != 9)
            continue;
        struct frame frame = see_moving(captured);
        assert_true(frame.has_odometry && frame.has_pose && frame.odometry_epoch == 7);
        assert_near(frame.odometry, circling(captured), 0.001);
        assert_near(frame.pose, in_map(captured), 0.001);
        assert_true(frame.pose_covariance[0][0] > 0.01 && frame.pose_covariance[0][0] < 0.02);
    }
}

static void poses_alone_are_extrapolated_then_interpolated_then_missed(void **state)
{
    (void)state;
    for (int tick = 0; tick <= 10; tick++) {
        say(READING_POSE, tick / 10.0, in_map(tick / 10.0), 0);
        see_moving(tick / 10.0);
    }
    assert_near(see_moving(1.15).pose, in_map(1.15), 0.002);
    assert_near(look_up(0.55).pose, in_map(0.55), 0.002);
    assert_false(see_moving(1.6).has_pose);
    assert_false(look_up(-0.1).has_pose);
    say(READING_POSE, 30, in_map(1), 0);
    assert_false(look_up(1.6).has_pose);
}

static void a_robot_at_rest_keeps_its_pose(void **state)
{
    (void)state;
    see_moving(0);
    assert_false(see(1, 1).has_pose);
    see(2, 1);
    say(READING_POSE, -600, DOCK, 0.01); /* latched */
    assert_true(look_up(1.5).has_pose);
    assert_false(look_up(0).has_pose);
    assert_near(see(3600, 1).pose, DOCK, 0);
    assert_false(see(3601, 2).has_pose);
    assert_false(see(3602, 2).has_pose);
}

static void odometry_keeps_a_pose_at_rest_and_carries_it_a_short_way(void **state)
{
    (void)state;
    say(READING_POSE, -600, DOCK, 0.01);
    for (int tick = 0; tick < 3 * TRAIL_CAPACITY; tick++) {
        say(READING_ODOMETRY, tick / 50.0, (struct pose){5 + 1e-3 * (tick % 2), 0, 0}, 0);
        if (tick % 1000 == 0) /* people pass */
            assert_near(see_moving(tick / 50.0).pose, DOCK, 0.002);
    }
    for (int tick = 0; tick <= 200; tick++) {
        double now = (3 * TRAIL_CAPACITY + tick) / 50.0, metres = tick / 50.0;
        say(READING_ODOMETRY, now, (struct pose){5 + metres, 0, 0}, 0);
        struct frame frame = see_moving(now);
        if (metres < 2.9)
            assert_near(frame.pose, pose_compose(DOCK, (struct pose){metres, 0, 0}), 0.002);
        assert_false(metres > 3.1 && frame.has_pose);
    }
}

static void each_kind_of_reset_begins_an_epoch(void **state)
{
    static const struct {
        double seconds;
        struct pose next;
        bool resets;
    } cases[] = {
        {10.02, {0.21, 0, 0}, false}, {70, {0.2, 0, 0}, false}, {10.02, {9, 0, 0}, true},
        {10.02, {0.2, 0, 3}, true},   {10.02, {0, 0, 0}, true}, {14, {3, 1, 0}, true},
        {5, {0.2, 0, 0}, true},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        start(state);
        say(READING_ODOMETRY, 9.98, (struct pose){0.19, 0, 0}, 0);
        say(READING_ODOMETRY, 10, (struct pose){0.2, 0, 0}, 0);
        struct frame before = see_moving(10);
        say(READING_ODOMETRY, cases[index].seconds, cases[index].next, 0);
        struct frame after = see_moving(cases[index].seconds);
        assert_true(after.has_odometry);
        assert_int_equal(frame_odometry_between(&before, &after, &(struct pose){0}),
                         !cases[index].resets);
    }
}

static void a_reset_carries_no_pose(void **state)
{
    (void)state;
    say(READING_POSE, 0, DOCK, 0);
    for (int tick = 0; tick <= 100; tick++) {
        say(READING_ODOMETRY, tick / 50.0, (struct pose){tick < 90 ? 20 : 0, 0, 0}, 0);
        assert_int_equal(see_moving(tick / 50.0).has_pose, tick < 90);
    }
}

static void an_uncertain_pose_ends_the_one_before(void **state)
{
    (void)state;
    for (int tick = 0; tick < 30; tick++) {
        bool lost = tick / 10 == 1;
        say(READING_ODOMETRY, tick / 10.0, DOCK, 0);
        assert_int_equal(
            say(READING_POSE, tick / 10.0, lost ? ODOMETRY_ORIGIN : DOCK, lost ? 25 : 0.1), !lost);
        assert_int_equal(see(tick / 10.0 + 0.05, 1).has_pose, !lost);
    }
    assert_false(look_up(1.55).has_pose);
    struct reading smeared = {READING_POSE, stamp_at(4), {DOCK, {{0.2, 0.19}, {0.19, 0.2}}}, ""};
    struct reading spinning = {READING_POSE, stamp_at(5), {DOCK, {{0}, {0}, {0, 0, 1}}}, ""};
    assert_false(robot_add(&robot, &smeared) || robot_add(&robot, &spinning));
}

static void a_new_map_takes_effect_at_once(void **state)
{
    (void)state;
    name_map(0, "ground");
    say(READING_POSE, -1, DOCK, 0);
    struct frame below = see(1, 1);
    name_map(1.5, "ground");
    assert_true(see(2, 1).has_pose);
    name_map(2.5, "attic");
    say(READING_POSE, 2.4, DOCK, 0); /* was on its way */
    struct frame above = see(3, 1);
    assert_string_equal(above.map, "attic");
    assert_false(above.has_pose);
    say(READING_POSE, 3.5, ODOMETRY_ORIGIN, 0);
    assert_near(see(4, 1).pose, ODOMETRY_ORIGIN, 0);
    robot_describe(&robot, &below);
    assert_string_equal(below.map, "ground");
    assert_near(below.pose, DOCK, 0);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, start)
    const struct CMUnitTest tests[] = {
        TEST(late_and_sparse_readings_give_each_frame_its_own),
        TEST(poses_alone_are_extrapolated_then_interpolated_then_missed),
        TEST(a_robot_at_rest_keeps_its_pose),
        TEST(odometry_keeps_a_pose_at_rest_and_carries_it_a_short_way),
        TEST(each_kind_of_reset_begins_an_epoch),
        TEST(a_reset_carries_no_pose),
        TEST(an_uncertain_pose_ends_the_one_before),
        TEST(a_new_map_takes_effect_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
