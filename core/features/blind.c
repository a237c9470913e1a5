/* A covered lens still shows noise and a smooth glow, and a bare corridor shows little more than a
 * few edges. Means of 8x8 blocks remove most of the noise, their second differences remove the
 * glow, and what then stands out of the rest is an edge. */
#include "core/features/blind.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <stdlib.h>

enum {
    BLOCK = 8,
    MAX_BLOCKS = MAX_WORKING_SIDE / BLOCK,
    /* Second differences, in grey levels. */
    FAINTEST_EDGE = 3,
    STRONGEST_NOISE = 16,
    /* Noise exceeds 4 medians of itself in under 1% of samples. */
    MEDIANS_ABOVE_NOISE = 4,
    FEWEST_EDGES_PERCENT = 2,
};

static void sum_blocks(const struct image *frame, int row, int columns, int *sums)
{
    uint16_t tall[MAX_WORKING_SIDE];
    const uint8_t *pixels = frame->pixels + row * BLOCK * frame->stride;
    const int stride = frame->stride;
    for (int x = 0; x < columns * BLOCK; x++) {
        tall[x] = 0;
        for (int y = 0; y < BLOCK; y++)
            tall[x] += pixels[y * stride + x];
    }
    for (int column = 0; column < columns; column++) {
        sums[column] = 0;
        for (int x = 0; x < BLOCK; x++)
            sums[column] += tall[column * BLOCK + x];
    }
}

static int bend(int before, int at, int after)
{
    return MIN(abs(before - 2 * at + after) / (BLOCK * BLOCK), STRONGEST_NOISE);
}

bool view_is_blind(const struct image *frame)
{
    const int columns = MIN(frame->width / BLOCK, MAX_BLOCKS), rows = frame->height / BLOCK;
    int sums[3][MAX_BLOCKS], counts[STRONGEST_NOISE + 1] = {0}, total = 0;
    for (int row = 0; row < rows; row++) {
        int *below = sums[row % 3];
        const int *middle = sums[(row + 2) % 3], *above = sums[(row + 1) % 3];
        sum_blocks(frame, row, columns, below);
        for (int x = 1; row >= 2 && x + 1 < columns; x++, total += 2) {
            counts[bend(middle[x - 1], middle[x], middle[x + 1])]++;
            counts[bend(above[x], middle[x], below[x])]++;
        }
    }
    int median = 0, edges = 0;
    for (int below = counts[0]; 2 * below < total; below += counts[median])
        median++;
    /* Bends were rounded down, so the true median is about half a level higher. */
    int threshold = median ? MEDIANS_ABOVE_NOISE * median + MEDIANS_ABOVE_NOISE / 2 : FAINTEST_EDGE;
    for (int level = MIN(threshold, STRONGEST_NOISE); level <= STRONGEST_NOISE; level++)
        edges += counts[level];
    return 100 * edges < FEWEST_EDGES_PERCENT * total;
}
