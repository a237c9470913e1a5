/* Telling a dark, covered or blank view from a bare one. Needs no model. */
#pragma once

#include "core/features/blocks.h"

/* For a single picture. */
bool image_is_blind(const struct image *image);

/* For a camera's frames in order. It learns the edges that stay while the picture changes, such as
 * a lens's black rim, a caption or the robot's body, and looks past them. Starts zeroed. */
struct blind_test {
    struct blocks blocks; /* of the latest frame */
    int columns, rows;    /* of the rest */
    /* For each block, across and then down. */
    int8_t edges[2 * MAX_BLOCKS_ACROSS * MAX_BLOCKS_ACROSS]; /* the sign of a strong bend, or 0 */
    uint8_t votes[2 * MAX_BLOCKS_ACROSS * MAX_BLOCKS_ACROSS];
};

bool blind_test_step(struct blind_test *test, const struct image *image);
