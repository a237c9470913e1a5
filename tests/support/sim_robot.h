/* A robot with a front end and a place memory, and two drives through the simulated flat to show
 * it. The functions that take a `state` are cmocka fixtures. */
#pragma once

#include "core/loops/places.h"
#include "core/sim/sim.h"

enum { FRAMES = 60, FPS = 5, RECENT_SECONDS = 6, WIDTH = SIM_WIDTH, HEIGHT = SIM_HEIGHT };

struct drive {
    struct image frames[FRAMES];
    struct pose poses[FRAMES];
};

/* The same way, on different days. */
extern struct drive first, second;

struct robot {
    struct front_end *front_end;
    struct places *places;
    struct image canvas;
    struct frame frame; /* the next; a test may change it */
    struct sighting sighting;
    int hints, keyframes, moves;
};

int drives_record(void **state);
int drives_free(void **state);
int robot_start(void **state);
int robot_stop(void **state);

#define ROBOT_TEST(name) cmocka_unit_test_setup_teardown(name, robot_start, robot_stop)

struct place_result see(struct robot *robot, const struct image *image);
void follow(struct robot *robot, const struct drive *drive);

/* These paint the robot's canvas, and return it. */
const struct image *moved(struct robot *robot, const struct image *image, int right,
                          double degrees);
/* Someone `width` pixels wide, `right` of the middle. */
const struct image *with_person(struct robot *robot, const struct image *image, int width,
                                int right);
/* A view, from `x` and `y` on, of an endless wall of random blotches. Each seed gives another. */
const struct image *wall(struct robot *robot, int seed, int x, int y);
/* The view down a corridor, 2 m wide, of such walls: from `x` metres along and `y` off its middle.
 */
const struct image *corridor(struct robot *robot, double x, double y);
