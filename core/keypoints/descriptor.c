/* A keypoint's surroundings are 4 x 4 overlapping boxes of 8 edge directions, as in SIFT. The
 * descriptor keeps each of the 128 amounts as low, middle or high in two bits, coded so that
 * Hamming distance is the sum of the differences. The word keeps the signs of 30 Walsh-Hadamard
 * coefficients.
 *
 * Stored keyframes hold both: any change here needs a new version of the store. */
#include "core/keypoints/descriptor.h"

#include <math.h>
#include <string.h>

enum { GRID_SIDE = 4, CELL_STEP = 5, CELL_SIDE = 7, AMOUNTS = DESCRIPTOR_CELLS * DIRECTIONS };

/* As multiples of the usual amount. */
#define MIDDLE_AMOUNT 0.4f
#define HIGH_AMOUNT 1.3f

/* The coefficients whose signs are evenly split, nearly independent, and seldom differ between two
 * views of one keypoint; steadiest first. The first WORD_BITS make the word. */
static const uint8_t WORD_COEFFICIENTS[WORD_BITS + 16] = {
    3,  4, 2,  6, 68, 22,  100, 67, 64, 30, 19, 86, 18, 84, 66,
    16, 5, 20, 7, 70, 116, 36,  94, 80, 27, 98, 83, 82, 26, 11,
};

struct descriptor_grid descriptor_grid_turned(float radians)
{
    struct descriptor_grid grid;
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        int column = cell % GRID_SIDE, row = cell / GRID_SIDE;
        float x = (column - 1.5f) * CELL_STEP, y = (row - 1.5f) * CELL_STEP;
        grid.x[cell] = cosf(radians) * x - sinf(radians) * y - CELL_SIDE / 2.0f;
        grid.y[cell] = sinf(radians) * x + cosf(radians) * y - CELL_SIDE / 2.0f;
    }
    return grid;
}

/* Rounds to the nearest, for the small negative values beyond the border too. */
static int nearest_pixel(float value)
{
    return (int)(value + 64.5f) - 64;
}

/* Each amount is relative to the mean of its cell's and the whole descriptor's, which takes out the
 * light's gain and tames a highlight in one cell. */
static void measure(const struct gradient_integral *edges, const struct descriptor_grid *grid,
                    float x, float y, float *restrict amounts)
{
    uint16_t boxes[DESCRIPTOR_CELLS][DIRECTIONS];
    int cell_totals[DESCRIPTOR_CELLS], total = 1;
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        gradient_integral_box(edges, nearest_pixel(x + grid->x[cell]),
                              nearest_pixel(y + grid->y[cell]), CELL_SIDE, boxes[cell]);
    }
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        cell_totals[cell] = 0;
        for (int k = 0; k < DIRECTIONS; k++)
            cell_totals[cell] += boxes[cell][k];
        total += cell_totals[cell];
    }
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        float scale = 2.0f * AMOUNTS / (float)(total + DESCRIPTOR_CELLS * cell_totals[cell]);
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
        for (int k = 0; k < DIRECTIONS; k++)
            amounts[cell * DIRECTIONS + k] = boxes[cell][k] * scale;
    }
}

static void quantise(const float *amounts, struct descriptor *descriptor)
{
    uint8_t codes[AMOUNTS];
    for (int i = 0; i < AMOUNTS; i++)
        codes[i] = (amounts[i] > MIDDLE_AMOUNT) + 2 * (amounts[i] > HIGH_AMOUNT);
    for (int i = 0; i < DESCRIPTOR_BYTES; i++)
        descriptor->bits[i] = codes[i] + 4 * codes[i + DESCRIPTOR_BYTES] +
                              16 * codes[i + 2 * DESCRIPTOR_BYTES] +
                              64 * codes[i + 3 * DESCRIPTOR_BYTES];
}

/* Seven of these make the transform. Every one has the same shape, which vectorises well. */
static void butterflies(const int16_t *restrict from, int16_t *restrict to)
{
    for (int i = 0; i < AMOUNTS / 2; i++) {
        to[2 * i] = from[i] + from[i + AMOUNTS / 2];
        to[2 * i + 1] = from[i] - from[i + AMOUNTS / 2];
    }
}

static struct visual_word hash(const float *amounts, enum keypoint_kind kind)
{
    int16_t values[2][AMOUNTS];
    for (int i = 0; i < AMOUNTS; i++)
        values[0][i] = 128 * sqrtf(amounts[i]); /* amounts average under 2, so no sum overflows */
    for (int pass = 0; pass < 7; pass++)
        butterflies(values[pass % 2], values[1 - pass % 2]);
    uint32_t bits = kind;
    for (size_t i = 0; i < COUNT_OF(WORD_COEFFICIENTS); i++)
        bits = bits << 1 | (values[1][WORD_COEFFICIENTS[i]] > 0);
    return (struct visual_word){.id = bits >> 16, .signature = bits & 0xffff};
}

void descriptor_compute(const struct gradient_integral *edges, const struct descriptor_grid *grid,
                        float x, float y, enum keypoint_kind kind, struct descriptor *descriptor,
                        struct visual_word *word)
{
    float amounts[AMOUNTS];
    measure(edges, grid, x, y, amounts);
    quantise(amounts, descriptor);
    *word = hash(amounts, kind);
}
