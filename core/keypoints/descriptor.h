/* Describing the surroundings of one keypoint. */
#pragma once

#include "core/keypoints/gradient_integral.h"
#include "core/keypoints/view.h"

enum { DESCRIPTOR_CELLS = PATCH_CELLS * PATCH_CELLS };

/* Where each cell's box starts, from the keypoint. */
struct descriptor_grid {
    float x[DESCRIPTOR_CELLS], y[DESCRIPTOR_CELLS];
};

struct descriptor_grid descriptor_grid_turned(float radians);

/* The Walsh-Hadamard transform of a descriptor before it is quantised. */
struct hash_coefficients {
    _Alignas(LANES) int16_t values[DESCRIPTOR_SIZE];
};

/* `x` and `y` are in the pixels of the level that `integral` was made from. */
void descriptor_compute(const struct kernels *kernels, const struct gradient_integral *integral,
                        const struct descriptor_grid *grid, float x, float y,
                        struct descriptor *descriptor, struct hash_coefficients *coefficients);

struct visual_word descriptor_hash(const struct hash_coefficients *coefficients,
                                   enum keypoint_kind kind);
