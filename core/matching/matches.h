/* Matching the keypoints of two views by their descriptors alone. */
#pragma once

#include "core/kernels/kernels.h"
#include "core/keypoints/view.h"

/* In pixels from the centre: each keypoint was at (x, y), and has since moved by (dx, dy). */
struct matches {
    int count;
    float x[MAX_KEYPOINTS], y[MAX_KEYPOINTS], dx[MAX_KEYPOINTS], dy[MAX_KEYPOINTS];
    uint8_t then[MAX_KEYPOINTS], now[MAX_KEYPOINTS]; /* the keypoint's index in each view */
};

/* Mutual nearest neighbours of one kind that pass the ratio test. */
void matches_find(hamming_kernel *hamming, const struct keypoints *then,
                  const struct keypoints *now, struct matches *matches);

/* Leaves only the matches whose flag is set. */
void matches_keep(struct matches *matches, const bool *wanted);
