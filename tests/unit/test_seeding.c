/* When the ROS 2 bridge resets a localiser, and above all when it does not. */
#include "tests/support/testing.h"

#include "clients/ros2/seeding.h"

#include <math.h>

enum { FPS = 5 };

struct drive {
    struct seeding seeding;
    double seconds, x;
};

/* `error` is the localiser's, in metres; NAN if it has no pose. Returns the number of seeds. */
static int run(struct drive *drive, double seconds, double speed, double error, double fix_age)
{
    int seeds = 0;
    for (int frame = 0; frame < seconds * FPS; frame++) {
        drive->seconds += 1.0 / FPS;
        drive->x += speed / FPS;
        struct location location = {.located = true, .pose.mean.x = drive->x, .fix_age = fix_age};
        seeds += seeding_step(&drive->seeding, drive->seconds, &location,
                              isnan(error) ? NULL : &(struct pose){drive->x, error, 0});
    }
    return seeds;
}

static void a_parked_robot_is_seeded_once_at_the_start(void **state)
{
    (void)state;
    assert_int_equal(run(&(struct drive){0}, 600, 0, NAN, 0), 1);
    assert_int_equal(run(&(struct drive){0}, 600, 0, 10, 0), 1);
}

static void a_localiser_that_is_right_is_left_alone(void **state)
{
    (void)state;
    struct drive drive = {0};
    int seeds = run(&drive, 2, 0, NAN, 0) + run(&drive, 60, 1, 1.5, 0);
    for (int look_alike = 0; look_alike < 20; look_alike++)
        seeds += run(&drive, 4, 1, 10, 0) + run(&drive, 0.2, 1, 0, 0);
    seeds += run(&drive, 600, 0, 10, 0); /* one view that deceives */
    seeds += run(&drive, 600, 1, 10, 3); /* odometry alone */
    seeds += run(&drive, 600, 1, NAN, 0);
    assert_int_equal(seeds, 0);
}

static void a_kidnapped_localiser_is_seeded_once_it_drives(void **state)
{
    (void)state;
    struct drive drive = {0};
    assert_int_equal(run(&drive, 10, 1, 0, 0), 0);
    assert_int_equal(run(&drive, 15, 0.5, 10, 0), 1);
    drive.seconds = 0; /* a simulation starts again */
    assert_int_equal(run(&drive, 6, 0.5, 10, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parked_robot_is_seeded_once_at_the_start),
        cmocka_unit_test(a_localiser_that_is_right_is_left_alone),
        cmocka_unit_test(a_kidnapped_localiser_is_seeded_once_it_drives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
