#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/sim/flat.h"
#include "core/sim/sim.h"

#include <math.h>

static struct error error;

static void assert_clear_of_the_furniture(struct pose pose)
{
    for (const struct box *box = flat_boxes; box < flat_boxes + flat_box_count; box++) {
        bool in_the_way = box->z0 < 1.1 && box->z1 > 0.05 && pose.x > box->x0 - 0.1 &&
                          pose.x < box->x1 + 0.1 && pose.y > box->y0 - 0.1 &&
                          pose.y < box->y1 + 0.1;
        if (in_the_way)
            print_error("at %.2f, %.2f\n", pose.x, pose.y);
        assert_false(in_the_way);
    }
}

static void drives_are_smooth_and_hit_nothing(void **state)
{
    (void)state;
    for (int room = SIM_EVERY_ROOM; room < FLAT_ROOM_COUNT; room++)
        for (int reversed = 0; reversed < 2; reversed++) {
            struct sim_settings settings = {.seed = 7 + room, .room = room, .reversed = reversed};
            struct sim *sim = sim_new(&settings, &error);
            unsigned visited = 0;
            for (int frame = 0; frame < 20 * sim_frame_count(sim); frame++) {
                struct pose pose = sim_pose(sim, frame), next = sim_pose(sim, frame + 1);
                assert_clear_of_the_furniture(pose);
                assert_true(hypot(next.x - pose.x, next.y - pose.y) < 0.35);
                visited |= 1u << flat_room_at(pose.x, pose.y);
            }
            assert_int_equal(visited, room < 0 ? (1u << FLAT_ROOM_COUNT) - 1 : 1u << room);
            sim_free(sim);
        }
}

static double difference(const char *first, const char *second)
{
    struct image a = tour_image(first, 50), b = tour_image(second, 50);
    double sum = 0;
    for (int i = 0; i < SIM_WIDTH * SIM_HEIGHT; i++)
        sum += fabs((double)a.pixels[i] - b.pixels[i]);
    image_free(&a);
    image_free(&b);
    return sum / (SIM_WIDTH * SIM_HEIGHT);
}

static void settings_alone_decide_the_frames(void **state)
{
    (void)state;
    assert_true(difference("sim", "sim:seed=1,light=Day,frames=51") == 0);
    assert_true(difference("sim", "sim:seed=2") > 5);
    assert_true(difference("sim", "sim:light=dusk") > 30);
    assert_true(difference("sim", "sim:direction=back") > 5);
}

static void bad_settings_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"sim:sed=2", "sim:sed=2: unknown key \"sed\""},
        {"sim:seed", "seed must be a whole number"},
        {"sim:seed=1.5", "seed must be a whole number"},
        {"sim:frames=0", "from 1 to 500000"},
        {"sim:light=noon", "light must be day, cloudy, dusk, night or dark"},
        {"sim:room=attic", "kitchen or lounge"},
    };
    struct sim_settings settings;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails_with(sim_parse(cases[i][0], &settings, &error), error, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drives_are_smooth_and_hit_nothing),
        cmocka_unit_test(settings_alone_decide_the_frames),
        cmocka_unit_test(bad_settings_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
