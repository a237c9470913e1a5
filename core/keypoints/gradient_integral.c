#include "core/keypoints/gradient_integral.h"

#include <math.h>
#include <string.h>

void gradient_integral_build(struct gradient_integral *integral, const struct kernels *kernels,
                             const struct scale_level *level, float radians)
{
    const int16_t cosine = lroundf(cosf(radians) * (1 << TURN_BITS));
    const int16_t sine = lroundf(sinf(radians) * (1 << TURN_BITS));
    const int width = integral->width = level->width, height = integral->height = level->height;
    orientation_sums *sums = integral->sums;
    memset(sums, 0, (width + 1) * sizeof *sums);
    for (int y = 0; y < height; y++) {
        const int16_t *row = level->pixels + y * width;
        const int16_t *rows[3] = {y > 0 ? row - width : row, row,
                                  y + 1 < height ? row + width : row};
        _Alignas(LANES) int16_t across[MAX_LEVEL_WIDTH], down[MAX_LEVEL_WIDTH];
        kernels->turned_gradients(rows, width, cosine, sine, across, down);
        across[0] = down[0] = across[width - 1] = down[width - 1] = 0;
        const orientation_sums *above = sums;
        sums += width + 1;
        sums[0] = above[0];
        kernels->integrate(across, down, width, (const uint16_t *)(above + 1),
                           (uint16_t *)(sums + 1));
    }
}
