/* Frozen pictures, and what must not pass for one. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "daemon/sources/freeze.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WIDTH = 160, HEIGHT = 120, FRAMES = 30, FPS = 5, PATIENCE = 3, NEVER = -1 };

struct scene {
    int still_rows;   /* from the top; the rest has fresh noise in every frame */
    bool is_flat;     /* the still rows are plain bars */
    double speed;     /* by odometry, in metres a second; NAN for no odometry */
    int pan;          /* of the rest, in pixels a frame */
    int first_frozen; /* expected */
};

static int first_frozen(const struct scene *scene)
{
    uint8_t pixels[HEIGHT][WIDTH];
    const struct image picture = {WIDTH, HEIGHT, WIDTH, pixels[0]};
    struct freeze_detector detector = {0};
    struct random random = random_seeded(1, 0);
    for (int number = 0; number < FRAMES; number++) {
        for (int y = number ? scene->still_rows : 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                pixels[y][x] =
                    (x + number * scene->pan) % WIDTH / 7 * 9 +
                    (scene->is_flat && y < scene->still_rows ? 0 : random_below(&random, 3));
        const struct frame frame = {.seconds = (double)number / FPS,
                                    .has_odometry = !isnan(scene->speed),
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
        {0, false, NAN, 0, NEVER},               /* a parked camera */
        {HEIGHT, false, NAN, 0, PATIENCE * FPS}, /* frozen */
        {HEIGHT / 4, false, NAN, 0, PATIENCE * FPS},
        {HEIGHT / 2, false, NAN, 9, FPS},   /* the rest tells sooner */
        {HEIGHT / 2, false, 0, 9, NEVER},   /* someone passes a robot that stands */
        {HEIGHT / 2, false, 0.5, 0, FPS},   /* odometry tells sooner */
        {HEIGHT, false, 0, 0, NEVER},       /* a noiseless simulator that stands */
        {HEIGHT / 2, true, 0.5, 0, NEVER},  /* a border, or a flat-shaded sky */
        {HEIGHT / 8, false, 0.5, 0, NEVER}, /* a caption */
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        assert_int_equal(first_frozen(&scenes[i]), scenes[i].first_frozen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_is_frozen_only_if_it_should_have_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
