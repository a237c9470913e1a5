/* A covered lens still shows noise and a smooth glow, and a bare corridor shows little more than a
 * few edges. Means of 8x8 blocks remove most of the noise, their second differences (bends) remove
 * the glow, and a bend that then stands out of the rest is an edge. */
#include "core/features/blind.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <stdlib.h>

enum {
    BLOCK = 8,
    MAX_BLOCKS = MAX_WORKING_SIDE / BLOCK,
    /* Where a glow burns out it has a kink, which is no edge. */
    BURNT_OUT = 245 * BLOCK * BLOCK,
    /* Bends are counted in quarters of a grey level. */
    QUARTERS = 4,
    FAINTEST_EDGE = 3 * QUARTERS,
    STRONGEST_NOISE = 18 * QUARTERS,
    /* Noise passes 5 medians of itself once in a thousand samples. */
    MEDIANS_ABOVE_NOISE = 5,
    FEWEST_EDGES_PERCENT = 2,
    /* The mean difference of near pixels that no sensor's noise reaches. */
    FINE_PATTERN_CONTRAST = 22,
};

static void sum_blocks(const struct image *frame, int row, int columns, int *sums)
{
    uint16_t tall[MAX_WORKING_SIDE] = {0};
    const uint8_t *pixels = frame->pixels + row * BLOCK * frame->stride;
    const int stride = frame->stride;
    for (int x = 0; x < columns * BLOCK; x++)
        for (int y = 0; y < BLOCK; y++)
            tall[x] += pixels[y * stride + x];
    for (int column = 0; column < columns; column++) {
        sums[column] = 0;
        for (int x = 0; x < BLOCK; x++)
            sums[column] += tall[column * BLOCK + x];
    }
}

/* Returns how many bends it counted. */
static int count_bend(int before, int at, int after, int *counts)
{
    int bend = abs(before - 2 * at + after) * QUARTERS / (BLOCK * BLOCK);
    if (bend < STRONGEST_NOISE && MAX(MAX(before, at), after) > BURNT_OUT)
        return 0;
    counts[MIN(bend, STRONGEST_NOISE)]++;
    return 1;
}

static bool shows_edges(const struct image *frame)
{
    const int columns = MIN(frame->width / BLOCK, MAX_BLOCKS), rows = frame->height / BLOCK;
    int sums[3][MAX_BLOCKS], counts[STRONGEST_NOISE + 1] = {0}, counted = 0;
    const int too_few = FEWEST_EDGES_PERCENT * 2 * (rows - 2) * (columns - 2) / 100;
    /* Most views have enough strong edges within a few rows. */
    for (int row = 0; row < rows && counts[STRONGEST_NOISE] <= too_few; row++) {
        int *below = sums[row % 3];
        const int *middle = sums[(row + 2) % 3], *above = sums[(row + 1) % 3];
        sum_blocks(frame, row, columns, below);
        for (int x = 1; row >= 2 && x + 1 < columns; x++)
            counted += count_bend(middle[x - 1], middle[x], middle[x + 1], counts) +
                       count_bend(above[x], middle[x], below[x], counts);
    }
    int median = 0, edges = 0;
    for (int below = counts[0]; 2 * below < counted; below += counts[median])
        median++;
    int threshold = CLAMP(MEDIANS_ABOVE_NOISE * (median + 1), FAINTEST_EDGE, STRONGEST_NOISE);
    for (int bend = threshold; bend <= STRONGEST_NOISE; bend++)
        edges += counts[bend];
    return edges > too_few;
}

/* Blinds or a radiator may vanish in the means of blocks. */
static bool shows_fine_pattern(const struct image *frame)
{
    int across = 0, down = 0, count = 0;
    for (int y = 2; y < frame->height; y += 3) {
        const uint8_t *row = frame->pixels + y * frame->stride, *above = row - 2 * frame->stride;
        for (int x = 2; x < frame->width; x++, count++) {
            across += abs(row[x] - row[x - 2]);
            down += abs(row[x] - above[x]);
        }
    }
    return MAX(across, down) > FINE_PATTERN_CONTRAST * count;
}

bool image_is_blind(const struct image *frame)
{
    return !shows_edges(frame) && !shows_fine_pattern(frame);
}
