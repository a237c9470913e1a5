#include "core/keypoints/gist.h"

#include <math.h>
#include <string.h>

enum {
    /* The gist is 5 x 5 cells and 5 horizontal bands, which a turning robot disturbs less. */
    GIST_SIDE = 5,
    BOXES_ACROSS = 20,
    BOXES_DOWN = 15,
    BOX_SIDE = 6,
    FAINT_BOX = 300, /* with less gradient than this, a box is mostly noise and counts for less */
};

void gist_compute(const struct gradient_integral *integral, uint8_t gist[GIST_BYTES])
{
    enum { CELLS = GIST_SIDE * GIST_SIDE, BOXES_A_CELL = BOXES_ACROSS * BOXES_DOWN / CELLS };
    float pooled[CELLS + GIST_SIDE][ORIENTATIONS] = {0};
    for (int y = 0; y < BOXES_DOWN; y++) {
        for (int x = 0; x < BOXES_ACROSS; x++) {
            int total = FAINT_BOX, band = y * GIST_SIDE / BOXES_DOWN;
            const orientation_sums amounts =
                gradient_integral_box(integral, x * integral->width / BOXES_ACROSS,
                                      y * integral->height / BOXES_DOWN, BOX_SIDE);
            for (int k = 0; k < ORIENTATIONS; k++)
                total += amounts[k];
            for (int k = 0; k < ORIENTATIONS; k++) {
                float share = (float)amounts[k] / (float)(total * BOXES_A_CELL);
                pooled[band * GIST_SIDE + x * GIST_SIDE / BOXES_ACROSS][k] += share;
                pooled[CELLS + band][k] += share;
            }
        }
    }
    memset(gist, 0, GIST_BYTES);
    for (int i = 0; i < (CELLS + GIST_SIDE) * ORIENTATIONS; i++)
        gist[i] = fminf(200 * sqrtf(pooled[i / ORIENTATIONS][i % ORIENTATIONS]), UINT8_MAX);
}
