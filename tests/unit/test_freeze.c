/* Frozen pictures, and what must not pass for one. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "daemon/sources/freeze.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WIDTH = 160, HEIGHT = 120, FRAMES = 200, FPS = 5, PATIENCE = 3, NEVER = -1 };

struct scene {
    const char *name;
    int first_frozen; /* expected */
    int still_rows;   /* from the top; the rest has fresh noise in every frame */
    int last_change;  /* the frame after which they are still */
    bool settles;     /* each row of tiles stops a frame after the one above it */
    int keyframes;    /* all rows change every so many frames */
    bool is_flat;     /* the still rows are plain bars */
    bool has_odometry;
    double speed; /* in metres a second */
};

static bool changes(const struct scene *scene, int number, int y)
{
    const int last = scene->last_change + (scene->settles ? y * FREEZE_GRID / HEIGHT : 0);
    return y >= scene->still_rows || number <= last ||
           (scene->keyframes && number % scene->keyframes == 0);
}

static int first_frozen(const struct scene *scene)
{
    uint8_t pixels[HEIGHT][WIDTH];
    const struct image picture = {WIDTH, HEIGHT, WIDTH, pixels[0]};
    struct freeze_detector detector = {0};
    struct random random = random_seeded(1, 0);
    for (int number = 0; number < FRAMES; number++) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0, width = changes(scene, number, y) ? WIDTH : 0; x < width; x++)
                pixels[y][x] =
                    x / 7 * 9 +
                    (scene->is_flat && y < scene->still_rows ? 0 : random_below(&random, 3));
        const struct frame frame = {.seconds = (double)number / FPS,
                                    .has_odometry = scene->has_odometry,
                                    .odometry.x = scene->speed * number / FPS};
        if (freeze_step(&detector, &picture, &frame, PATIENCE))
            return number;
    }
    return NEVER;
}

static void a_picture_is_frozen_only_if_it_should_have_changed(void **state)
{
    (void)state;
    const struct scene scenes[] = {
        {"a parked camera", NEVER, .still_rows = 0},
        {"frozen from the start", PATIENCE * FPS, .still_rows = HEIGHT},
        {"frozen later", 10 + FPS, HEIGHT, .last_change = 10},
        {"a quarter frozen", FPS, .still_rows = HEIGHT / 4},
        {"half frozen later", 10 + FPS, HEIGHT / 2, .last_change = 10},
        {"a stream at rest", NEVER, HEIGHT, 10, .settles = true, .keyframes = 20},
        {"a stream at rest in part", NEVER, HEIGHT * 3 / 4, 10, .settles = true},
        {"a stream with rare keyframes", NEVER, HEIGHT, 20, .settles = true, .keyframes = 40},
        {"a stream that ends at rest", 17 + 10 * PATIENCE * FPS, HEIGHT, 10, .settles = true},
        {"a simulator that stops", NEVER, HEIGHT, 10, .has_odometry = true},
        {"someone passes a robot that stands", NEVER, HEIGHT / 2, .has_odometry = true},
        {"odometry tells", FPS, HEIGHT, .has_odometry = true, .speed = 0.5},
        {"a border", NEVER, HEIGHT / 2, .is_flat = true, .has_odometry = true, .speed = 0.5},
        {"a caption", NEVER, HEIGHT / 8, .has_odometry = true, .speed = 0.5},
    };
    for (const struct scene *scene = scenes; scene < scenes + COUNT_OF(scenes); scene++) {
        const int number = first_frozen(scene);
        if (number != scene->first_frozen)
            fail_msg("%s: frozen at frame %d, not %d", scene->name, number, scene->first_frozen);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_is_frozen_only_if_it_should_have_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
