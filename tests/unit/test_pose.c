/* Geometry on a synthetic hall, whose camera and poses are known exactly. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/matching/verification.h"
#include "core/pose/cholesky.h"
#include "core/pose/pose_filter.h"
#include "core/pose/relative_pose.h"
#include "core/pose/triangulation.h"
#include "tests/support/testing.h"

#include <math.h>

enum { LANDMARKS = 3000, DRIVE = 120 };

static struct {
    struct vector3 at;
    struct descriptor descriptor;
} world[LANDMARKS];
static struct kernels kernels;
static struct random chance;

/* Forward, sideways and backward mounts; a long lens, a wide one and a fisheye. */
static const struct camera_model CAMERAS[] = {
    {0.55, 0, 0, 0.1, 0, 0.2, 0, 16.0 / 9},
    {1.1, 0, 1.5, -0.2, 0.05, 0, 0.1, 4.0 / 3},
    {0.33, -2.4, 3.0, 0.3, -0.05, -0.2, 0, 4.0 / 3},
};

static int build_world(void **state)
{
    (void)state;
    chance = random_seeded(1, 0);
    kernels = kernels_at(CPU_PORTABLE);
    for (int l = 0; l < LANDMARKS; l++) {
        const double angle = random_between(&chance, 0, 2 * M_PI);
        const double radius =
            l % 3 ? random_between(&chance, 7, 10) : random_between(&chance, 0, 2.5);
        world[l].at = (struct vector3){radius * cos(angle), radius * sin(angle),
                                       random_between(&chance, -1.5, 2)};
        for (int byte = 0; byte < DESCRIPTOR_BYTES; byte++)
            world[l].descriptor.bits[byte] = random_bits(&chance);
    }
    return 0;
}

/* A slalom round the hall. */
static struct pose pose_at(double step)
{
    const double angle = 0.06 * step;
    return (struct pose){5 * cos(angle), 5 * sin(angle),
                         angle_wrap(angle + M_PI / 2 + 0.4 * sin(step / 3))};
}

static struct pose jittered(struct pose pose, double metres, double radians)
{
    return pose_compose(pose, (struct pose){metres * random_normal(&chance),
                                            metres * random_normal(&chance),
                                            radians * random_normal(&chance)});
}

/* The division model inverted: r solves f (1 + k r²) / r = forward / sideways. One keypoint in ten
 * is in the wrong place. */
static struct keypoints look(const struct camera_model *camera, struct pose robot)
{
    const struct unprojection lens = unprojection_of(camera);
    struct keypoints seen = {0};
    int count = 0;
    for (int l = 0; l < LANDMARKS && count < MAX_KEYPOINTS; l++) {
        const struct pose local = pose_between(camera_model_centre(camera, robot),
                                               (struct pose){world[l].at.x, world[l].at.y, 0});
        const struct vector3 ray = {local.x, local.y, world[l].at.z};
        const double right = -vector3_dot(ray, lens.left), down = -vector3_dot(ray, lens.up);
        const double slope = vector3_dot(ray, lens.forward) / hypot(right, down) / camera->focal;
        const double scale =
            2 / (slope + sqrt(slope * slope - 4 * camera->distortion)) / hypot(right, down);
        const double u = right * scale, v = down * scale;
        if (slope <= 0 || fabs(u) > 0.5 || fabs(v) > 0.5 / camera->aspect)
            continue;
        const double noise = POSITION_STEPS * (random_below(&chance, 10) ? 0.3 : 25);
        seen.positions[count] =
            (struct position){u / lens.u_per_step + noise * random_normal(&chance),
                              v / lens.v_per_step + noise * random_normal(&chance)};
        seen.descriptors[count++] = world[l].descriptor;
    }
    for (int kind = 1; kind <= KEYPOINT_KIND_COUNT; kind++)
        seen.first[kind] = count;
    return seen;
}

static bool is_near(struct pose found, struct pose truth, double metres)
{
    return pose_distance(found, truth) < metres &&
           fabs(angle_wrap(found.heading - truth.heading)) < metres / 5;
}

static void covariances_follow_sampled_poses(void **state)
{
    (void)state;
    enum { SAMPLES = 20000 };
    const struct uncertain_pose a = uncertain_around((struct pose){1, 2, 0.7}, 0.05, 0.04);
    const struct uncertain_pose b = uncertain_around((struct pose){3, -1, -2}, 0.1, 0.02);
    const struct uncertain_pose sum = uncertain_compose(&a, &b), back = uncertain_invert(&sum);
    double information[3][3], chi2 = 0;
    assert_true(cholesky_invert(*back.covariance, 3, *information));
    for (int s = 0; s < SAMPLES; s++) {
        const struct pose drawn =
            pose_between(pose_compose(jittered(a.mean, 0.05, 0.04), jittered(b.mean, 0.1, 0.02)),
                         (struct pose){0});
        const double error[3] = {drawn.x - back.mean.x, drawn.y - back.mean.y,
                                 angle_wrap(drawn.heading - back.mean.heading)};
        double weighted[3];
        square_multiply(*information, error, 3, weighted);
        for (int i = 0; i < 3; i++)
            chi2 += error[i] * weighted[i] / SAMPLES;
    }
    assert_float_equal(chi2, 3, 0.1);
}

static void any_lens_and_mount_is_calibrated_from_noisy_poses(void **state)
{
    (void)state;
    static struct calibration_pair pairs[DRIVE];
    for (const struct camera_model *truth = CAMERAS; truth < CAMERAS + COUNT_OF(CAMERAS); truth++) {
        int count = 0;
        for (int step = 0; step < DRIVE; step++) {
            const struct keypoints then = look(truth, pose_at(step)),
                                   now = look(truth, pose_at(step + 1));
            struct matches matches;
            matches_find(kernels.hamming, &then, &now, &matches);
            matches_verify(&matches);
            const struct pose motion =
                jittered(pose_between(pose_at(step), pose_at(step + 1)), 0.01, 0.005);
            count += calibration_pair_make(&pairs[count], motion, &then, &now, &matches);
        }
        struct camera_model found;
        assert_true(self_calibrate(pairs, count, truth->aspect, &found) < 0.6);
        assert_float_equal(camera_model_field_of_view(&found) / camera_model_field_of_view(truth),
                           1, 0.04);
        assert_float_equal(angle_wrap(found.yaw - truth->yaw), 0, 0.05);
        assert_float_equal(found.pitch, truth->pitch, 0.03);
        assert_float_equal(found.roll, truth->roll, 0.03);
    }
}

static void a_view_is_resected_against_triangulated_landmarks(void **state)
{
    (void)state;
    static struct resection resection;
    int near = 0;
    for (int trial = 0; trial < 30; trial++) {
        const struct camera_model *camera = &CAMERAS[trial % COUNT_OF(CAMERAS)];
        static const int OFFSETS[] = {0, 1, -1, 2, -2, 3, -3};
        struct keypoints seen[COUNT_OF(OFFSETS)];
        struct posed_view views[COUNT_OF(OFFSETS)];
        for (size_t v = 0; v < COUNT_OF(OFFSETS); v++) {
            const struct pose pose = pose_at(4 * trial + OFFSETS[v]);
            seen[v] = look(camera, pose);
            views[v] = (struct posed_view){v ? jittered(pose, 0.02, 0.01) : pose, &seen[v], NULL};
        }
        struct inverse_depth depths[MAX_KEYPOINTS];
        resection_start(&resection, camera);
        triangulate(&kernels, &resection, views, views + 1, COUNT_OF(OFFSETS) - 1, depths);
        views->depths = depths;

        const struct pose truth = jittered(views->pose, 0.3, 0.1);
        const struct keypoints now = look(camera, truth);
        struct matches matches;
        matches_find(kernels.hamming, seen, &now, &matches);
        resection.count = 0;
        resection_add(&resection, views, &now, &matches);
        const struct pose guess = {views->pose.x, views->pose.y,
                                   resection_guess_heading(&resection)};
        const struct fix fix = resection_solve_near(&resection, guess);
        assert_true(fix.landmarks > matches.count / 3);
        assert_true(is_near(fix.pose.mean, truth, 0.3));
        near += is_near(fix.pose.mean, truth, 0.1);
    }
    assert_true(near >= 27);
}

static void odometry_alone_gives_a_loop_its_relative_pose(void **state)
{
    (void)state;
    static struct relative_pose relative;
    static const struct placement no_model;
    const struct camera_model *camera = CAMERAS;
    int near = 0;
    relative.kernels = &kernels;
    for (int step = 0; step < DRIVE; step++) {
        const struct frame frame = {.camera.aspect = camera->aspect,
                                    .has_odometry = true,
                                    .odometry = jittered(pose_at(step), 0.005, 0.002)};
        const struct pose earlier = jittered(pose_at(step), 0.3, 0.1);
        const struct keypoints now = look(camera, pose_at(step)), then = look(camera, earlier);
        struct uncertain_pose found;
        relative_pose_observe(&relative, &frame, &now, &no_model);
        const bool solved = relative_pose_solve(&relative, &frame, &now, &no_model, &then, &found);
        if (step < 10) /* not calibrated yet */
            assert_false(solved);
        if (step < 80)
            continue;
        assert_true(solved);
        near += is_near(found.mean, pose_between(earlier, pose_at(step)),
                        2.45 * uncertain_spread(&found));
    }
    assert_true(near >= 0.85 * (DRIVE - 80));
}

static struct location measured(struct pose_filter *filter, double x, double evidence,
                                bool is_repeated)
{
    struct location location;
    const struct pose_measurement fix = {"",
                                         uncertain_around((struct pose){x, 0, 0}, 0.05, 0.01),
                                         {0.15, 0.03},
                                         evidence,
                                         is_repeated};
    pose_filter_measure(filter, &fix, 0, 0);
    pose_filter_report(filter, 0, &location);
    return location;
}

static void a_pose_needs_proof_to_begin_and_two_fixes_to_end(void **state)
{
    (void)state;
    struct pose_filter filter = {0};
    for (int repeat = 0; repeat < 10; repeat++)
        assert_false(measured(&filter, 0, 0.6, true).located);
    assert_true(measured(&filter, 0, 0.6, false).located);
    assert_float_equal(measured(&filter, 9, 5, false).pose.mean.x, 0, 1e-6);
    assert_float_equal(measured(&filter, 0, 5, false).pose.mean.x, 0, 1e-6);
    assert_float_equal(measured(&filter, 9, 5, false).pose.mean.x, 0, 1e-6);
    struct location location = measured(&filter, 9, 5, false);
    assert_float_equal(location.pose.mean.x, 9, 1e-6);
    for (int repeat = 0; repeat < 1000; repeat++)
        location = measured(&filter, 9, 5, false);
    assert_true(uncertain_spread(&location.pose) >= 0.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(covariances_follow_sampled_poses),
        cmocka_unit_test(any_lens_and_mount_is_calibrated_from_noisy_poses),
        cmocka_unit_test(a_view_is_resected_against_triangulated_landmarks),
        cmocka_unit_test(odometry_alone_gives_a_loop_its_relative_pose),
        cmocka_unit_test(a_pose_needs_proof_to_begin_and_two_fixes_to_end),
    };
    return cmocka_run_group_tests(tests, build_world, NULL);
}
