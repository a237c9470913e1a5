/* A keypoint's surroundings are 4 x 4 overlapping boxes of 8 gradient orientations, as in SIFT. The
 * descriptor quantises each of the 128 amounts to low, middle or high. The visual word and its
 * signature (Hamming embedding) are the signs of 30 Walsh-Hadamard coefficients: a locality-
 * sensitive hash, which needs no vocabulary.
 *
 * Stored keyframes hold both: any change here needs new versions of the store and the model. */
#include "core/keypoints/descriptor.h"

#include <math.h>

enum { CELL_STEP = 5, CELL_SIDE = 7 };

/* The bounds between low, middle and high. An amount is about 1 on average. */
#define MIDDLE_AMOUNT 0.4f
#define HIGH_AMOUNT 1.3f

/* The coefficients whose signs are evenly split, nearly independent, and seldom differ between two
 * views of one keypoint; steadiest first. The first WORD_BITS make the word.
 * tests/tools/fit_word_bits.c chooses such a list from any tour, and compares it with this one. */
static const uint8_t WORD_COEFFICIENTS[WORD_BITS + SIGNATURE_BITS] = {
    3,  4, 2,  6, 68, 22,  100, 67, 64, 30, 19, 86, 18, 84, 66,
    16, 5, 20, 7, 70, 116, 36,  94, 80, 27, 98, 83, 82, 26, 11,
};

struct descriptor_grid descriptor_grid_turned(float radians)
{
    struct descriptor_grid grid;
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        int column = cell % PATCH_CELLS, row = cell / PATCH_CELLS;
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

/* Normalising takes out the light's gain, and tames a highlight in one cell. */
static void measure(const struct kernels *kernels, const struct gradient_integral *integral,
                    const struct descriptor_grid *grid, float x, float y, float *amounts)
{
    int lefts[DESCRIPTOR_CELLS], tops[DESCRIPTOR_CELLS];
    orientation_sums cells[DESCRIPTOR_CELLS];
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++) {
        lefts[cell] = nearest_pixel(x + grid->x[cell]);
        tops[cell] = nearest_pixel(y + grid->y[cell]);
    }
    for (int cell = 0; cell < DESCRIPTOR_CELLS; cell++)
        cells[cell] = gradient_integral_box(integral, lefts[cell], tops[cell], CELL_SIDE);
    kernels->normalise_cells((const uint16_t *)cells, amounts);
}

struct visual_word descriptor_hash(const struct hash_coefficients *coefficients,
                                   enum keypoint_kind kind)
{
    uint32_t bits = kind;
#pragma GCC unroll 32
    for (size_t i = 0; i < COUNT_OF(WORD_COEFFICIENTS); i++)
        bits = bits << 1 | (coefficients->values[WORD_COEFFICIENTS[i]] > 0);
    return (struct visual_word){.id = bits >> SIGNATURE_BITS, .signature = (uint16_t)bits};
}

void descriptor_compute(const struct kernels *kernels, const struct gradient_integral *integral,
                        const struct descriptor_grid *grid, float x, float y,
                        struct descriptor *descriptor, struct hash_coefficients *coefficients)
{
    _Alignas(LANES) float amounts[DESCRIPTOR_SIZE];
    measure(kernels, integral, grid, x, y, amounts);
    kernels->root_hadamard(amounts, coefficients->values);
    kernels->thermometer_code(amounts, MIDDLE_AMOUNT, HIGH_AMOUNT, descriptor->bits);
}
