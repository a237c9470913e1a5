/* The robot's motion from frame to frame: by odometry, or else by visual odometry. */
#pragma once

#include "core/frame/frame.h"
#include "core/pose/resection.h"

/* Starts zeroed. */
struct egomotion {
    bool has_previous, has_view;
    struct frame previous;
    struct keypoints keypoints; /* of the previous frame */
    struct inverse_depth depths[MAX_KEYPOINTS];
    struct pose velocity;   /* per second, in the robot's own frame */
    double drifting_metres; /* by visual odometry, since depths last came from the map */
    double guessed_seconds; /* at the last velocity, since anything last showed the motion */
    double scale_error, turn_per_metre; /* the odometry's biases, as the fixes have shown them */
};

struct step {
    struct uncertain_pose motion; /* since the previous frame, in the robot's frame of then */
    double seconds;
    bool by_odometry;
};

/* Before the picture is looked at: by odometry, or else at the last velocity. */
struct step egomotion_predict(const struct egomotion *egomotion, const struct frame *frame);

/* Matches the view with the previous one, in `resection`, and corrects a step that odometry did not
 * give. False if the two do not show one scene. */
bool egomotion_observe(const struct egomotion *egomotion, const struct kernels *kernels,
                       struct resection *resection, const struct keypoints *keypoints,
                       struct step *step);

/* Learns from a step that a fix has corrected by `correction`, in the robot's frame. */
void egomotion_learn(struct egomotion *egomotion, const struct step *step, struct pose correction);

/* Makes the frame the previous one. `keypoints` is NULL for a blind one. `solved`, unless NULL,
 * is the resection that gave its pose, and passes on the depths. */
void egomotion_advance(struct egomotion *egomotion, const struct frame *frame,
                       const struct keypoints *keypoints, const struct resection *solved);
