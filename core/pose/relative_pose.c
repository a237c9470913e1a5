#include "core/pose/relative_pose.h"

#include "core/matching/verification.h"
#include "core/pose/triangulation.h"

#include <math.h>
#include <string.h>

/* Recent views are this far apart, or turned this much. */
#define VIEW_METRES 0.25
#define VIEW_RADIANS 0.3
#define FARTHEST_METRES 2.5

enum { FEWEST_LANDMARKS = 12, FIRST_CALIBRATION = 16 };
/* A fix's own covariance leaves out the errors that all landmarks share. */
#define SCALE_SIGMA 0.1
#define LEAST_METRES 0.05
#define LEAST_RADIANS 0.01

/* By odometry, or else by the robot's own poses. */
static bool motion_between(const struct frame *earlier, const struct frame *later,
                           struct pose *motion)
{
    if (frame_odometry_between(earlier, later, motion))
        return true;
    *motion = pose_between(earlier->pose, later->pose);
    return earlier->has_pose && later->has_pose && !isnan(motion->heading) &&
           !strcmp(earlier->map, later->map);
}

/* Calibrates at 16, 64 and 256 pairs. If the last try fails, it starts afresh. */
static void learn_camera(struct relative_pose *relative, struct pose motion,
                         const struct keypoints *keypoints, double aspect)
{
    const struct keypoints *previous = &relative->views->keypoints;
    struct matches matches;
    matches_find(relative->kernels->hamming, previous, keypoints, &matches);
    matches_verify(&matches);
    if (!calibration_pair_make(&relative->pairs[relative->pair_count], motion, previous, keypoints,
                               &matches))
        return;
    const int count = ++relative->pair_count;
    if (count == FIRST_CALIBRATION || count == 4 * FIRST_CALIBRATION ||
        count == MOST_CALIBRATION_PAIRS)
        self_calibrate(relative->pairs, count, aspect, &relative->camera);
    if (count == MOST_CALIBRATION_PAIRS && !relative->camera.focal)
        relative->pair_count = 0;
}

void relative_pose_observe(struct relative_pose *relative, const struct frame *frame,
                           const struct keypoints *keypoints, const struct placement *placement)
{
    /* A model's aspect crops the picture, so a calibration holds only for one. */
    const double aspect =
        placement->camera.aspect ? placement->camera.aspect : frame->camera.aspect;
    if (placement->camera.focal || relative->camera_is_models ||
        (aspect && relative->camera.focal &&
         !image_aspects_match(aspect, relative->camera.aspect))) {
        relative->camera = placement->camera;
        relative->pair_count = 0;
    }
    relative->camera_is_models = placement->camera.focal;
    struct pose motion;
    if (!relative->view_count || frame->follows_cut || frame->camera.mount != MOUNT_FORWARD ||
        !motion_between(&relative->views->frame, frame, &motion) ||
        hypot(motion.x, motion.y) > FARTHEST_METRES)
        relative->view_count = 0;
    else if (hypot(motion.x, motion.y) < VIEW_METRES && fabs(motion.heading) < VIEW_RADIANS)
        return;
    else if (!relative->camera_is_models && relative->pair_count < MOST_CALIBRATION_PAIRS)
        learn_camera(relative, motion, keypoints, aspect);
    memmove(relative->views + 1, relative->views, (RECENT_VIEWS - 1) * sizeof *relative->views);
    relative->views[0] = (struct recent_view){*frame, *keypoints};
    relative->view_count += relative->view_count < RECENT_VIEWS;
}

/* The newest view is the frame itself, or too near it. */
static void triangulate_now(struct relative_pose *relative, const struct frame *frame,
                            const struct posed_view *now, struct inverse_depth *depths)
{
    struct posed_view neighbours[RECENT_VIEWS];
    int count = 0;
    for (int v = 1; v < relative->view_count; v++) {
        neighbours[count] = (struct posed_view){.keypoints = &relative->views[v].keypoints};
        count += motion_between(frame, &relative->views[v].frame, &neighbours[count].pose);
    }
    triangulate(relative->kernels, &relative->resection, now, neighbours, count, depths);
}

bool relative_pose_solve(struct relative_pose *relative, const struct frame *frame,
                         const struct keypoints *keypoints, const struct placement *placement,
                         const struct keypoints *earlier, struct uncertain_pose *pose)
{
    if (!relative->camera.focal || (!placement->has_depths && relative->view_count < 2))
        return false;
    struct resection *resection = &relative->resection;
    struct inverse_depth depths[MAX_KEYPOINTS];
    const struct posed_view now = {
        {0}, keypoints, placement->has_depths ? placement->depths : depths};
    resection_start(resection, &relative->camera);
    if (!placement->has_depths)
        triangulate_now(relative, frame, &now, depths);
    struct matches matches;
    matches_find(relative->kernels->hamming, keypoints, earlier, &matches);
    resection->count = 0;
    resection_add(resection, &now, earlier, &matches);
    struct fix fix = resection_solve_near(
        resection, (struct pose){.heading = resection_guess_heading(resection)});
    const double metres = hypot(fix.pose.mean.x, fix.pose.mean.y);
    fix_widen(&fix, hypot(LEAST_METRES, SCALE_SIGMA * metres), LEAST_RADIANS);
    *pose = uncertain_invert(&fix.pose);
    return fix.landmarks >= FEWEST_LANDMARKS;
}
