#include "core/pose/egomotion.h"

#include "core/base/numbers.h"

#include <math.h>

/* Wheel odometry as a random walk: each variance is the square of these, per metre or radian. */
#define METRES_PER_METRE 0.05
#define METRES_PER_RADIAN 0.02
#define RADIANS_PER_METRE 0.015
#define RADIANS_PER_RADIAN 0.03

/* Visual odometry's scale drifts, which its own covariance does not know. */
#define VISUAL_METRES_PER_METRE 0.12
#define VISUAL_RADIANS_PER_METRE 0.02
enum { FEWEST_INLIERS = 15 };

/* The constant-velocity model: how far the speed may change, in m/s and rad/s. */
#define SPEED_SIGMA 0.4
#define TURN_RATE_SIGMA 0.5
#define VELOCITY_SECONDS 0.2

/* The odometry's biases follow the corrections over about this many metres. */
#define BIAS_METRES 20.0
#define LARGEST_SCALE_ERROR 0.3
#define LARGEST_TURN_PER_METRE 0.05

static struct uncertain_pose wheel_motion(const struct egomotion *egomotion, struct pose reading)
{
    const double scale = 1 + egomotion->scale_error, metres = hypot(reading.x, reading.y);
    const double radians = fabs(reading.heading);
    return uncertain_around(
        (struct pose){scale * reading.x, scale * reading.y,
                      reading.heading + egomotion->turn_per_metre * metres},
        hypot(METRES_PER_METRE * sqrt(metres), METRES_PER_RADIAN * sqrt(radians)),
        hypot(RADIANS_PER_METRE * sqrt(metres), RADIANS_PER_RADIAN * sqrt(radians)));
}

struct step egomotion_predict(const struct egomotion *egomotion, const struct frame *frame)
{
    struct pose reading;
    struct step step = {.seconds = frame->seconds - egomotion->previous.seconds};
    step.seconds = egomotion->has_previous ? MAX(step.seconds, 1e-3) : 1;
    step.by_odometry =
        egomotion->has_previous && frame_odometry_between(&egomotion->previous, frame, &reading);
    const struct pose velocity = egomotion->velocity;
    const double t = step.seconds;
    /* An error in the velocity lasts, so the variances of the steps add up to (σ T)² over the time
     * T, at any frame rate. */
    const double lasting = sqrt(t * (2 * egomotion->guessed_seconds + t));
    step.motion =
        step.by_odometry
            ? wheel_motion(egomotion, reading)
            : uncertain_around((struct pose){velocity.x * t, velocity.y * t, velocity.heading * t},
                               SPEED_SIGMA * lasting, TURN_RATE_SIGMA * lasting);
    return step;
}

bool egomotion_observe(const struct egomotion *egomotion, const struct kernels *kernels,
                       struct resection *resection, const struct keypoints *keypoints,
                       struct step *step)
{
    struct matches matches;
    const struct posed_view previous = {{0}, &egomotion->keypoints, egomotion->depths};
    matches_find(kernels->hamming, &egomotion->keypoints, keypoints, &matches);
    resection->count = 0;
    resection_add(resection, &previous, keypoints, &matches);
    struct uncertain_pose prior =
        uncertain_around(step->motion.mean, SPEED_SIGMA * step->seconds, 0.3);
    prior.mean.heading = resection_guess_heading(resection);
    const struct fix fix = resection_solve(resection, &prior);
    if (fix.inliers < MAX(FEWEST_INLIERS, matches.count / 2)) /* tiles and bricks match by chance */
        return false;
    if (!step->by_odometry) {
        /* The variances of the steps add up to (c D)² over the distance D. */
        const double metres = hypot(fix.pose.mean.x, fix.pose.mean.y);
        const struct uncertain_pose drift = uncertain_around(
            (struct pose){0},
            VISUAL_METRES_PER_METRE * sqrt(metres * (2 * egomotion->drifting_metres + metres)),
            VISUAL_RADIANS_PER_METRE * sqrt(metres));
        step->motion = uncertain_compose(&fix.pose, &drift);
    }
    return true;
}

void egomotion_learn(struct egomotion *egomotion, const struct step *step, struct pose correction)
{
    const struct pose moved = pose_compose(step->motion.mean, correction);
    const double share = 1 - exp(-step->seconds / VELOCITY_SECONDS);
    struct pose *velocity = &egomotion->velocity;
    velocity->x += share * (moved.x / step->seconds - velocity->x);
    velocity->y += share * (moved.y / step->seconds - velocity->y);
    velocity->heading += share * (moved.heading / step->seconds - velocity->heading);
    const struct pose driven = step->motion.mean;
    const double metres = hypot(driven.x, driven.y);
    if (!step->by_odometry || metres == 0)
        return;
    const double ahead = (correction.x * driven.x + correction.y * driven.y) / metres;
    egomotion->scale_error = CLAMP(egomotion->scale_error + ahead / BIAS_METRES,
                                   -LARGEST_SCALE_ERROR, LARGEST_SCALE_ERROR);
    egomotion->turn_per_metre = CLAMP(egomotion->turn_per_metre + correction.heading / BIAS_METRES,
                                      -LARGEST_TURN_PER_METRE, LARGEST_TURN_PER_METRE);
}

void egomotion_advance(struct egomotion *egomotion, const struct frame *frame,
                       const struct keypoints *keypoints, const struct resection *solved)
{
    egomotion->has_previous = true;
    egomotion->previous = *frame;
    egomotion->has_view = keypoints;
    if (!keypoints)
        return;
    egomotion->keypoints = *keypoints;
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        egomotion->depths[k] = UNKNOWN_DEPTH;
    for (int i = 0; solved && i < solved->count; i++) {
        const struct correspondence *item = &solved->items[i];
        const struct inverse_depth depth = correspondence_depth_now(item);
        if (item->is_inlier && depth.variance < egomotion->depths[item->now].variance)
            egomotion->depths[item->now] = depth;
    }
}
