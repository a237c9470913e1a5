/* The relative pose of a loop. The present view gets depths, from the map or by triangulation with
 * the last few views and their odometry; the old keyframe is then resected against those. So a
 * keyframe needs nothing but its keypoints, and may be of any earlier run. */
#pragma once

#include "core/frame/frame.h"
#include "core/pose/resection.h"
#include "core/pose/self_calibration.h"

/* What the model knows of a frame. Zeroed without a model. */
struct placement {
    struct camera_model camera;
    bool map_has_poses;
    bool has_depths; /* from the map's landmarks */
    struct inverse_depth depths[MAX_KEYPOINTS];
};

enum { RECENT_VIEWS = 3 };

/* Starts zeroed, but for the kernels. */
struct relative_pose {
    const struct kernels *kernels;
    struct camera_model camera; /* the model's, or else calibrated here as the robot drives */
    bool camera_is_models;
    int view_count;
    struct recent_view {
        struct frame frame;
        struct keypoints keypoints;
    } views[RECENT_VIEWS]; /* newest first */
    int pair_count;
    struct calibration_pair pairs[MOST_CALIBRATION_PAIRS];
    struct resection resection;
};

/* For every frame with keypoints, in order. */
void relative_pose_observe(struct relative_pose *relative, const struct frame *frame,
                           const struct keypoints *keypoints, const struct placement *placement);

/* The pose of that same frame, seen from an earlier one's. False if nothing gives a scale. */
bool relative_pose_solve(struct relative_pose *relative, const struct frame *frame,
                         const struct keypoints *keypoints, const struct placement *placement,
                         const struct keypoints *earlier, struct uncertain_pose *pose);
