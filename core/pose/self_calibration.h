/* Self-calibration: the lens and its mount, from pairs of views whose motion is roughly known. */
#pragma once

#include "core/matching/matches.h"
#include "core/pose/camera_model.h"

enum { PAIR_MATCHES = 48, FEWEST_CALIBRATION_PAIRS = 12, MOST_CALIBRATION_PAIRS = 256 };

struct calibration_pair {
    struct pose motion; /* the robot's, from the first view to the second */
    int count;
    struct position then[PAIR_MATCHES], now[PAIR_MATCHES];
    double correction[4]; /* the solver's own: see enum unknown */
};

/* From verified matches. False if they are too few, or the motion too short, to be of use. */
bool calibration_pair_make(struct calibration_pair *pair, struct pose motion,
                           const struct keypoints *then, const struct keypoints *now,
                           const struct matches *matches);

/* `aspect` is the picture's width / height, or 0 if that is not known. Returns the median epipolar
 * error in pixels of the view; or NAN, with a focal length of 0, if no camera explains the pairs.
 */
double self_calibrate(struct calibration_pair *pairs, int count, double aspect,
                      struct camera_model *camera);
