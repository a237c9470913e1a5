/* Resection: the camera's pose from the keypoints that it shares with keyframes of known pose.
 *
 * A keyframe's keypoint is a landmark at the inverse depth ρ along its bearing b, so from the
 * camera centre c it lies in the direction b + ρ (o - c), where o is the keyframe's centre. Each ρ
 * has a Gaussian prior and is marginalised out. A well-known ρ then gives the perspective-n-point
 * problem, an unknown one the epipolar constraint, and its posterior is the triangulation. So one
 * solver serves mapping, localisation, visual odometry and the relative pose of a loop. */
#pragma once

#include "core/kernels/kernels.h"
#include "core/matching/matches.h"
#include "core/pose/camera_model.h"

/* Per metre. */
struct inverse_depth {
    float mean, variance;
};

static inline bool depth_is_known(struct inverse_depth depth)
{
    return depth.variance < 0.15f * 0.15f;
}

#define UNKNOWN_DEPTH ((struct inverse_depth){0.25f, 4.0f})

enum { MAX_CORRESPONDENCES = 3 * MAX_KEYPOINTS };

struct correspondence {
    struct vector3 from;        /* b, in the world's axes */
    struct vector3 to;          /* the camera's own bearing, in the robot's axes */
    float origin_x, origin_y;   /* o, from the resection's anchor */
    struct inverse_depth depth; /* the prior */
    uint8_t then, now;          /* the keypoint's index in each view */

    /* Results. */
    bool is_inlier;
    struct inverse_depth posterior;
    float range; /* the landmark's distance from the camera, over that from the keyframe */
};

/* The posterior, as the camera itself sees the landmark. */
static inline struct inverse_depth correspondence_depth_now(const struct correspondence *item)
{
    const float squared = item->range * item->range;
    return (struct inverse_depth){item->posterior.mean / item->range,
                                  item->posterior.variance / (squared * squared)};
}

struct resection {
    const struct camera_model *camera;
    struct unprojection lens,
        own_lens;         /* the keyframes', and the camera's own: alike at the start */
    double zoom_variance; /* of the prior; 0, as at the start, for a known lens */
    struct pose anchor;   /* the first keyframe's centre: floats hold only offsets from it */
    int count;
    struct correspondence items[MAX_CORRESPONDENCES];
};

/* A view whose pose, the robot's, is known. */
struct posed_view {
    struct pose pose;
    const struct keypoints *keypoints;
    const struct inverse_depth *depths; /* of each keypoint; NULL if none is known */
};

/* The log of the factor by which the camera's own lens is longer than `own_lens`. */
struct zoom {
    double mean, variance;
};

struct fix {
    struct uncertain_pose pose; /* the robot's */
    int inliers;                /* distinct keypoints of the camera's own view */
    int landmarks;              /* those with a known depth, which alone give a scale */
    struct zoom zoom;
};

void resection_start(struct resection *resection, const struct camera_model *camera);

/* Adds the matches from `then` to `now`, as far as there is room. */
void resection_add(struct resection *resection, const struct posed_view *then,
                   const struct keypoints *now, const struct matches *matches);

/* The heading at which most bearings agree, as they would if every landmark were far away. */
double resection_guess_heading(const struct resection *resection);

/* Robust Gauss-Newton from the prior's mean, for x, y, heading, a small tilt and the zoom. The fix
 * includes the prior. It has no inliers if the solver failed. */
struct fix resection_solve(struct resection *resection, const struct uncertain_pose *prior);

/* The same with a prior so weak that the fix owes nothing to the guess. */
struct fix resection_solve_near(struct resection *resection, struct pose guess);

/* Landmarks share errors, which the solver takes for independent. This doubles a fix's standard
 * deviations, and adds those given. */
void fix_widen(struct fix *fix, double metres, double radians);
