/* How far a published pose is from a tour's own. */
#pragma once

#include "core/frame/frame.h"

/* A pose further off than this is wrong. */
#define POSE_TOLERANCE_METRES 1.0

struct pose_error {
    bool sought;                 /* the model has a map, so the daemon would publish a `pose` */
    bool located;                /* if not, only the `has_` fields are set */
    bool has_truth, has_heading; /* in the tour; without them the errors mean nothing */
    bool inside_ellipse;         /* the true position is in the published 95% ellipse */
    double x, y;                 /* as published */
    double metres, radians;      /* INFINITY in another named map */
};

struct pose_error pose_error_of(const struct location *published, const struct frame *truth);
