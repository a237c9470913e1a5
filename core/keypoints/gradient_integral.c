/* A gradient is shared between the two nearest of eight directions, as in SIFT, but without an
 * arctangent: (x, y) with x >= y >= 0 is x - y along the axis plus y * sqrt(2) along the diagonal.
 * For every direction that share is the lesser of two linear forms, or zero. */
#include "core/keypoints/gradient_integral.h"

#include <math.h>
#include <string.h>

enum { TURN_BITS = 6, GRADIENT_SHIFT = 3 };

/* Each direction as two linear forms in the gradient, with 3/2 standing
 * for sqrt(2). */
static const int16_t FIRST_X[DIRECTIONS] = {2, 3, -2, -3, -2, -3, 2, 3};
static const int16_t FIRST_Y[DIRECTIONS] = {-2, 0, 2, 0, 2, 0, -2, 0};
static const int16_t SECOND_X[DIRECTIONS] = {2, 0, 2, 0, -2, 0, -2, 0};
static const int16_t SECOND_Y[DIRECTIONS] = {2, 3, 2, 3, -2, -3, -2, -3};

static void row_gradients(const struct scale_level *level, int y, int16_t cosine, int16_t sine,
                          int16_t *restrict across, int16_t *restrict down)
{
    int width = level->width;
    const int16_t *row = level->pixels + y * width;
    const int16_t *above = y > 0 ? row - width : row;
    const int16_t *below = y + 1 < level->height ? row + width : row;
    for (int x = 1; x < width - 1; x++) {
        int16_t dx = (int16_t)(row[x + 1] - row[x - 1] + 4) >> GRADIENT_SHIFT;
        int16_t dy = (int16_t)(below[x] - above[x] + 4) >> GRADIENT_SHIFT;
        across[x] = (int16_t)(cosine * dx + sine * dy + 32) >> TURN_BITS;
        down[x] = (int16_t)(cosine * dy - sine * dx + 32) >> TURN_BITS;
    }
}

static void integrate_row(const int16_t *across, const int16_t *down, int width,
                          const uint16_t *restrict above, uint16_t *restrict sums)
{
    uint16_t running[DIRECTIONS] = {0};
    memset(sums, 0, sizeof running);
    for (int x = 0; x < width; x++) {
        above += DIRECTIONS;
        sums += DIRECTIONS;
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
        for (int k = 0; k < DIRECTIONS; k++) {
            int16_t first = FIRST_X[k] * across[x] + FIRST_Y[k] * down[x];
            int16_t second = SECOND_X[k] * across[x] + SECOND_Y[k] * down[x];
            int16_t share = MIN(first, second);
            running[k] += MAX(share, 0);
            sums[k] = above[k] + running[k];
        }
    }
}

void gradient_integral_build(struct gradient_integral *edges, const struct scale_level *level,
                             float radians)
{
    int16_t cosine = lroundf(cosf(radians) * (1 << TURN_BITS));
    int16_t sine = lroundf(sinf(radians) * (1 << TURN_BITS));
    int16_t across[MAX_LEVEL_WIDTH] = {0}, down[MAX_LEVEL_WIDTH] = {0};
    int stride = level->width + 1;
    edges->width = level->width;
    edges->height = level->height;
    memset(edges->sums, 0, stride * sizeof edges->sums[0]);
    for (int y = 0; y < level->height; y++) {
        row_gradients(level, y, cosine, sine, across, down);
        integrate_row(across, down, level->width, edges->sums[y * stride],
                      edges->sums[(y + 1) * stride]);
    }
}
