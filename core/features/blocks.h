/* Sums over blocks of 8 x 8 pixels: a picture with an eighth of the sensor's noise. */
#pragma once

#include "core/base/limits.h"
#include "core/image/image.h"

enum { BLOCK_SIDE = 8, BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE };
enum { MAX_BLOCKS_ACROSS = MAX_WORKING_SIDE / BLOCK_SIDE };

struct blocks {
    int columns, rows;
    uint16_t sums[MAX_BLOCKS_ACROSS * MAX_BLOCKS_ACROSS]; /* by rows, not padded */
};

void blocks_sum(struct blocks *blocks, const struct image *image);

/* Whether two pictures differ in more than noise and a few blocks, such as a clock's digits. */
bool blocks_differ(const struct blocks *a, const struct blocks *b);
