/* Finding keypoints: the peaks of the Hessian's determinant, spread over the frame. */
#pragma once

#include "core/keypoints/scale_level.h"
#include "core/keypoints/view.h"

/* No two peaks touch, and the smaller levels together have fewer pixels than the first. */
enum { MAX_PEAKS = MAX_LEVEL_PIXELS / 2 };

struct peak {
    float x, y;   /* in the view, from its corner */
    int16_t rank; /* rises with the logarithm of the contrast */
    uint8_t level, kind;
};

struct detector {
    int count;
    struct peak items[MAX_PEAKS];
    struct peak sorted[MAX_PEAKS];
    float response[MAX_LEVEL_PIXELS];
};

/* Leaves at most MAX_KEYPOINTS in `items`. */
void detector_find(struct detector *detector, const struct scale_level levels[LEVEL_COUNT]);
