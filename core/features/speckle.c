/* Texture and noise have about as many pits as peaks. A projector only adds light, so its peaks far
 * outnumber the pits, and a grey erosion leaves the scene that shows between them. */
#include "core/features/speckle.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

enum { REACH = 2, MIN_CONTRAST = 16, ROW_STEP = 7, MIN_EXCESS_PERCENT = 2 };

bool image_is_speckled(const struct image *image)
{
    int excess = 0, pixels = 0;
    for (int y = REACH; y + REACH < image->height; y += ROW_STEP, pixels += image->width) {
        const uint8_t *row = image->pixels + y * image->stride;
        const uint8_t *above = row - REACH * image->stride, *below = row + REACH * image->stride;
        int16_t row_excess = 0;
        for (int x = REACH; x < image->width - REACH; x++) {
            const uint8_t left = row[x - REACH], right = row[x + REACH];
            const uint8_t brightest = MAX(MAX(left, right), MAX(above[x], below[x]));
            const uint8_t darkest = MIN(MIN(left, right), MIN(above[x], below[x]));
            row_excess +=
                (row[x] - brightest > MIN_CONTRAST) - 2 * (darkest - row[x] > MIN_CONTRAST);
        }
        excess += row_excess;
    }
    return 100 * excess > MIN_EXCESS_PERCENT * pixels;
}

void image_despeckle(const struct image *image, const struct image *clean)
{
    const int width = image->width;
    for (int y = 0; y < image->height; y++) {
        const uint8_t *row = image->pixels + y * image->stride;
        const uint8_t *above = y > 0 ? row - image->stride : row;
        const uint8_t *below = y + 1 < image->height ? row + image->stride : row;
        uint8_t darkest[MAX_WORKING_SIDE + 2], *restrict target = clean->pixels + y * clean->stride;
        darkest[0] = darkest[width + 1] = UINT8_MAX;
        for (int x = 0; x < width; x++)
            darkest[x + 1] = MIN(row[x], MIN(above[x], below[x]));
        for (int x = 0; x < width; x++)
            target[x] = MIN(darkest[x], MIN(darkest[x + 1], darkest[x + 2]));
    }
}
