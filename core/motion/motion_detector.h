/* Tells from the views alone whether the robot has moved, and for how long it has travelled. */
#pragma once

#include "core/matching/verification.h"
#include "core/motion/front_end.h"

/* A view that stays in sight over several moves. */
struct scene {
    struct keypoints keypoints;
    int moves;
    bool has_drifted; /* when last seen, it was a step or more from where it began */
};

/* Starts zeroed, but for `hamming`. Callers read the two clocks; the rest is private. */
struct motion_detector {
    hamming_kernel *hamming;
    double travel_seconds;
    double standing_seconds;

    struct keypoints anchor; /* the view at the last move */
    struct scene scene;
    bool is_covered; /* the anchor is out of sight, and the scene stands in for it */
    struct keypoints previous;
    bool resting;
    double unclear_seconds, blind_seconds;
    uint8_t fixedness[CELL_COUNT];
};

/* `elapsed` is the time since the frame before, blind or not. */
enum motion motion_detector_step(struct motion_detector *detector,
                                 const struct keypoints *keypoints, double elapsed);
void motion_detector_step_blind(struct motion_detector *detector, double elapsed);

/* Flags the keypoints that belong to the world, and not to what rides along with the camera: the
 * robot's own body, dirt on the lens, a caption. */
void motion_detector_mark_world(const struct motion_detector *detector,
                                const struct keypoints *keypoints, bool *world);
