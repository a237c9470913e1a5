/* Tells whether the robot has moved, and for how long it has travelled. */
#pragma once

#include "core/matching/matches.h"
#include "core/motion/front_end.h"

enum { FLOW_REGIONS = 8, GRID_COLUMNS = 8, GRID_ROWS = 6, GRID_CELLS = GRID_COLUMNS * GRID_ROWS };

/* A scene that is followed from view to view. */
struct scene_track {
    struct keypoints view;         /* the latest that was a step from the one before */
    float offset[FLOW_REGIONS][2]; /* the flow summed so far, in pixels, as the leash allows */
    float pulled;                  /* pixels, at the latest step */
    uint64_t flowed, still;        /* cells: at the latest step, and in the latest frame */
    double still_seconds, pulling_seconds;
};

/* Starts zeroed, but for `hamming`. The other fields up to the blank line may be read. */
struct motion_detector {
    hamming_kernel *hamming;
    struct travel travel;
    double standing_seconds;
    int unbroken_moves; /* halved when the scene is lost for a while, and 0 if at rest */

    struct scene_track anchor; /* the scene in which the robot last moved */
    struct scene_track cover;  /* whatever hides it, or has taken its place */
    double stood_seconds;      /* for which the robot had stood when the cover came */
    double hidden_seconds;     /* for which the anchor has been out of sight */
    double lost_seconds;       /* of those, with nothing else to follow either */
    struct frame last_move;
    double background_until[GRID_CELLS]; /* as standing_seconds counts */
};

/* For the first view, and the first after a cut. It counts as a move. */
void motion_detector_restart(struct motion_detector *detector, const struct keypoints *keypoints,
                             const struct frame *frame);

/* `elapsed` is the time since the frame before. `keypoints` is NULL if the picture is as it was. */
enum motion motion_detector_step(struct motion_detector *detector,
                                 const struct keypoints *keypoints, const struct frame *frame,
                                 double elapsed);

bool motion_detector_suspects_kidnapping(const struct motion_detector *detector);
