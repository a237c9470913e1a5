#include "core/features/blocks.h"

#include "core/base/numbers.h"

#include <stdlib.h>

enum { MAX_NOISE = 5 * BLOCK_PIXELS / 2, FEW_BLOCKS_IN = 100 };

void blocks_sum(struct blocks *blocks, const struct image *image)
{
    const int columns = blocks->columns = MIN(image->width / BLOCK_SIDE, MAX_BLOCKS_ACROSS);
    const int rows = blocks->rows = MIN(image->height / BLOCK_SIDE, MAX_BLOCKS_ACROSS);
    const int stride = image->stride;
    uint16_t tall[MAX_WORKING_SIDE] = {0};
    for (int row = 0; row < rows; row++) {
        const uint8_t *pixels = image->pixels + (size_t)row * BLOCK_SIDE * stride;
        for (int x = 0; x < columns * BLOCK_SIDE; x++) {
            uint16_t sum = 0;
            for (int y = 0; y < BLOCK_SIDE; y++)
                sum += pixels[y * stride + x];
            tall[x] = sum;
        }
        for (int column = 0; column < columns; column++) {
            uint16_t sum = 0;
            for (int x = 0; x < BLOCK_SIDE; x++)
                sum += tall[column * BLOCK_SIDE + x];
            blocks->sums[row * columns + column] = sum;
        }
    }
}

bool blocks_differ(const struct blocks *a, const struct blocks *b)
{
    if (a->columns != b->columns || a->rows != b->rows)
        return true;
    const int count = a->columns * a->rows;
    int changed = 0;
    for (int i = 0; i < count; i++)
        changed += abs(a->sums[i] - b->sums[i]) > MAX_NOISE;
    return changed * FEW_BLOCKS_IN > count;
}
