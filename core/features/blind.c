/* A covered lens still shows noise and a smooth glow, and a bare corridor shows little more than a
 * few edges. Means of 8x8 blocks remove most of the noise, their second differences (bends) remove
 * the glow, and a bend that then stands out of the rest is an edge. */
#include "core/features/blind.h"

#include "core/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Where a glow burns out it has a kink, which is no edge. */
    BURNT_OUT = 245 * BLOCK_PIXELS,
    /* Bends are counted in quarters of a grey level. */
    QUARTERS = 4,
    FAINTEST_EDGE = 3 * QUARTERS,
    STRONGEST_NOISE = 18 * QUARTERS,
    /* Noise passes 5 medians of itself once in a thousand samples. */
    MEDIANS_ABOVE_NOISE = 5,
    FEWEST_EDGES_PERCENT = 2,
    /* The mean difference of near pixels that no sensor's noise reaches. */
    FINE_PATTERN_CONTRAST = 22,
    /* An edge is attached to the camera once it has outlasted this many changes of scene. */
    ATTACHED_VOTES = 8,
    MAX_VOTES = 16,
    MAX_BENDS = 2 * MAX_BLOCKS_ACROSS * MAX_BLOCKS_ACROSS,
    IGNORED = INT8_MIN,
};

/* Signed, and no larger than STRONGEST_NOISE; or IGNORED. */
static inline int8_t bend_of(int before, int at, int after)
{
    const int bend = CLAMP((before - 2 * at + after) * QUARTERS / BLOCK_PIXELS, -STRONGEST_NOISE,
                           STRONGEST_NOISE);
    const bool is_burnt = (abs(bend) < STRONGEST_NOISE) & (MAX(MAX(before, at), after) > BURNT_OUT);
    return is_burnt ? IGNORED : bend;
}

/* Returns how many. */
static int find_bends(const struct blocks *blocks, int8_t *restrict bends)
{
    const int columns = blocks->columns, inner = MAX(columns - 2, 0);
    int count = 0;
    for (int row = 1; row + 1 < blocks->rows; row++, count += 2 * inner) {
        const uint16_t *at = blocks->sums + row * columns + 1;
        for (int x = 0; x < inner; x++) {
            bends[count + x] = bend_of(at[x - 1], at[x], at[x + 1]);
            bends[count + inner + x] = bend_of(at[x - columns], at[x], at[x + columns]);
        }
    }
    return count;
}

/* `votes` may be NULL. */
static bool shows_edges(const int8_t *bends, const uint8_t *votes, int count)
{
    const int too_few = FEWEST_EDGES_PERCENT * count / 100;
    int counts[STRONGEST_NOISE + 1] = {0}, counted = 0;
    /* Most views have enough strong edges within a few rows. */
    for (int i = 0; i < count && counts[STRONGEST_NOISE] <= too_few; i++) {
        if (bends[i] != IGNORED && !(votes && votes[i] >= ATTACHED_VOTES)) {
            counts[abs(bends[i])]++;
            counted++;
        }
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

bool image_is_blind(const struct image *image)
{
    struct blocks blocks;
    int8_t bends[MAX_BENDS];
    blocks_sum(&blocks, image);
    return !shows_edges(bends, NULL, find_bends(&blocks, bends)) && !shows_fine_pattern(image);
}

static inline int8_t edge_of(int8_t bend)
{
    return (bend >= STRONGEST_NOISE / 2) - ((bend <= -STRONGEST_NOISE / 2) & (bend != IGNORED));
}

/* The scene has changed when most edges that are not yet known to be attached have gone. */
static void learn_attached(struct blind_test *test, const int8_t *bends, int count)
{
    int before = 0, kept = 0;
    for (int i = 0; i < count; i++) {
        const int is_free_edge = (test->edges[i] != 0) & (test->votes[i] < ATTACHED_VOTES);
        before += is_free_edge;
        kept += is_free_edge & (test->edges[i] == edge_of(bends[i]));
    }
    if (2 * kept > before)
        return;
    for (int i = 0; i < count; i++) {
        const int8_t edge = edge_of(bends[i]);
        const uint8_t votes = test->votes[i];
        test->votes[i] =
            edge != 0 && edge == test->edges[i] ? MIN(votes + 1, MAX_VOTES) : MAX(votes, 2) - 2;
        test->edges[i] = edge;
    }
}

bool blind_test_step(struct blind_test *test, const struct image *image)
{
    int8_t bends[MAX_BENDS];
    blocks_sum(&test->blocks, image);
    const int count = find_bends(&test->blocks, bends);
    if (test->columns != test->blocks.columns || test->rows != test->blocks.rows) {
        test->columns = test->blocks.columns;
        test->rows = test->blocks.rows;
        memset(test->edges, 0, count);
        memset(test->votes, 0, count);
    }
    if (!shows_edges(bends, test->votes, count) && !shows_fine_pattern(image))
        return true;
    learn_attached(test, bends, count);
    return false;
}
