/* Finding keypoints: the peaks of the Hessian's determinant, spread over the frame. */
#pragma once

#include "core/kernels/kernels.h"
#include "core/keypoints/scale_level.h"
#include "core/keypoints/view.h"

/* No two peaks touch, and the smaller levels together have fewer pixels than the first. */
enum { MAX_PEAKS = MAX_LEVEL_PIXELS / 2 };

struct peak {
    float x, y; /* in the view, from its corner */
    uint8_t level, kind;
};

/* A local maximum of the response. Its rank is 16 times the binary logarithm of that. */
struct candidate {
    uint16_t pixel, rank, level, region;
};

struct detector {
    int count;
    struct peak peaks[MAX_KEYPOINTS]; /* best first */

    /* Scratch space. */
    int found_count, demotions[MAX_KEYPOINTS + 1];
    struct candidate found[MAX_PEAKS], sorted[MAX_PEAKS];
    float responses[LEVEL_COUNT][MAX_LEVEL_PIXELS];
    uint8_t marks[MAX_LEVEL_PIXELS];
    uint16_t listed[MAX_LEVEL_PIXELS];
};

void detector_find(struct detector *detector, const struct kernels *kernels,
                   const struct scale_level levels[LEVEL_COUNT]);
