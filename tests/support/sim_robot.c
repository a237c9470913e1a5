#include "tests/support/sim_robot.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdlib.h>

struct drive first, second;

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

int drives_record(void **state)
{
    (void)state;
    record(&first, "sim");
    record(&second, "sim:seed=2,light=cloudy");
    return 0;
}

int drives_free(void **state)
{
    (void)state;
    for (int i = 0; i < FRAMES; i++) {
        image_free(&first.frames[i]);
        image_free(&second.frames[i]);
    }
    return 0;
}

int robot_start(void **state)
{
    static struct robot robot;
    struct error error;
    struct places_settings settings = DEFAULT_PLACES_SETTINGS;
    settings.recent_seconds = RECENT_SECONDS;
    robot = (struct robot){.front_end = front_end_new(&error),
                           .places = places_new(&settings, NULL, &error)};
    assert_succeeds(
        robot.front_end && robot.places && image_new(&robot.canvas, WIDTH, HEIGHT, &error), error);
    *state = &robot;
    return 0;
}

int robot_stop(void **state)
{
    struct robot *robot = *state;
    places_free(robot->places);
    front_end_free(robot->front_end);
    image_free(&robot->canvas);
    return 0;
}

struct place_result see(struct robot *robot, const struct image *image)
{
    struct place_result result;
    front_end_step(robot->front_end, image, &robot->frame, &robot->sighting);
    places_step(robot->places, &robot->sighting, &(struct keyframe){.frame = robot->frame},
                &result);
    robot->frame.number++;
    robot->frame.seconds += 1.0 / FPS;
    robot->frame.follows_cut = false;
    robot->hints += result.outcome == PLACE_HINT;
    robot->keyframes += result.added;
    robot->moves += robot->sighting.motion == MOTION_MOVED;
    return result;
}

void follow(struct robot *robot, const struct drive *drive)
{
    for (int i = 0; i < FRAMES; i++)
        see(robot, &drive->frames[i]);
}

const struct image *moved(struct robot *robot, const struct image *image, int right, double degrees)
{
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            double u = x - right - WIDTH / 2.0, v = y - HEIGHT / 2.0;
            long from_x = lround(cosine * u + sine * v + WIDTH / 2.0);
            long from_y = lround(cosine * v - sine * u + HEIGHT / 2.0);
            robot->canvas.pixels[y * WIDTH + x] =
                image->pixels[CLAMP(from_y, 0, HEIGHT - 1) * WIDTH + CLAMP(from_x, 0, WIDTH - 1)];
        }
    }
    return &robot->canvas;
}

const struct image *with_person(struct robot *robot, const struct image *image, int width,
                                int right)
{
    const uint8_t *person = second.frames[FRAMES / 2].pixels;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH - WIDTH / 2 - right, row = HEIGHT - 1 - i / WIDTH;
        robot->canvas.pixels[i] = abs(x) < width / 2
                                      ? 255 - person[row * WIDTH + WIDTH / 2 + x * 3 / 4]
                                      : image->pixels[i];
    }
    return &robot->canvas;
}

static int blotch(uint32_t seed, uint32_t column, uint32_t row)
{
    uint32_t hash = (seed * 2654435761u + column) * 2246822519u + row * 3266489917u;
    hash = (hash ^ hash >> 15) * 2246822519u;
    return (hash ^ hash >> 13) & 127;
}

const struct image *wall(struct robot *robot, int seed, int x, int y)
{
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++)
            robot->canvas.pixels[row * WIDTH + column] =
                blotch(seed, (x + column) / 9, (y + row) / 9) +
                blotch(~seed, (x + column) / 23, (y + row) / 23);
    }
    return &robot->canvas;
}

const struct image *corridor(struct robot *robot, double x, double y)
{
    enum { FOCAL_PIXELS = 220 };
    for (int column = 0; column < WIDTH; column++) {
        const int side = 2 * column < WIDTH ? -1 : 1;
        const double depth = (side - y) * FOCAL_PIXELS / (column + 0.5 - WIDTH / 2.0);
        for (int row = 0; row < HEIGHT; row++) {
            const double height = 1.5 + depth * (row - HEIGHT / 2.0) / FOCAL_PIXELS;
            robot->canvas.pixels[row * WIDTH + column] =
                height < 0 || height > 2.5 ? 128
                                           : blotch(2 + side, 4 * (x + depth), 7 * height) +
                                                 blotch(5 + side, 1.5 * (x + depth), 3 * height);
        }
    }
    return &robot->canvas;
}
