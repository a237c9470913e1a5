/* From fixes, where there are any, to a pose for every frame: dead reckoning between them, and the
 * doubt that ends it. For each frame call navigator_begin(), perhaps navigator_look_back(), and
 * navigator_end(). */
#pragma once

#include "core/motion/front_end.h"
#include "core/pose/egomotion.h"
#include "core/pose/pose_filter.h"

struct navigator {
    const struct kernels *kernels;
    struct egomotion egomotion;
    struct pose_filter filter;

    /* Of the frame in hand. */
    const struct sighting *sighting;
    const struct frame *frame;
    struct step step;
    bool is_parked, is_hidden; /* the latter: a parked robot's view is gone */
    bool was_hidden;           /* both held in the previous frame */
    bool was_carried;          /* the previous frame's `may_be_kidnapped` */
    bool continues;            /* the view may be of the previous frame's scene */
    bool gave_up;              /* the believed pose, because the view spoke against it */
    struct resection visual_odometry;
    const struct resection *solved; /* what gives the depths of its keypoints, or NULL */
};

/* Borrows the kernels and the camera, which may be calibrated later. */
void navigator_init(struct navigator *navigator, const struct kernels *kernels,
                    const struct camera_model *camera);
void navigator_reset(struct navigator *navigator);

/* The believed pose at a frame that has not been looked at yet. False if the robot is lost there.
 */
bool navigator_predict(const struct navigator *navigator, const struct frame *frame,
                       struct uncertain_pose *pose);

/* Borrows both until navigator_end(). */
void navigator_begin(struct navigator *navigator, const struct sighting *sighting,
                     const struct frame *frame);

/* For a frame with no fix, or a weak one: holds it against the frame before. */
void navigator_look_back(struct navigator *navigator);

/* In place of both, for a parked robot's picture that is just as the last: it confirms the pose if
 * that one did. Not for a hidden view, whose doubt must grow. */
void navigator_repeat(struct navigator *navigator, struct location *location);

/* `measurement` is NULL without a fix. `expected` says that the believed pose should have given
 * one. */
void navigator_end(struct navigator *navigator, const struct pose_measurement *measurement,
                   bool expected, struct location *location);
