/* Sixteen bits say nothing of the range in use: a 10-bit sensor ends at 1023, and a thermal camera
 * sees a room from 29300 to 29800. So each picture gets a linear contrast stretch (automatic gain
 * control), grey = 256 (sample - black) / window, from a sparse grid of its samples. */
#include "core/image/levels.h"

#include "core/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FULL_RANGE = 1 << 16,
    GRID_SIDE = 32,
    GRID_POINTS = GRID_SIDE * GRID_SIDE,
    OUTLIERS = 2, /* at each end: dead and hot pixels */
    /* The most that near pixels may differ on average after the stretch, in grey levels. This keeps
     * the noise of a covered lens from being stretched into a texture. */
    ROUGHEST = 16,
    CHUNK = 512,
};

struct window {
    int black, width;
};

void levels_expand_video(const struct image *image)
{
    for (int y = 0, width = image->width; y < image->height; y++) {
        uint8_t *row = image->pixels + (size_t)y * image->stride;
        for (int x = 0; x < width; x++) {
            /* 1 + 42/256 is 255/219, in 16 bits so that the loop vectorises. */
            uint8_t level = CLAMP(row[x], 16, 235) - 16;
            row[x] = level + ((uint16_t)(level * 42 + 128) >> 8);
        }
    }
}

static int sample_at(const uint8_t *row, size_t x)
{
    return row[2 * x] | row[2 * x + 1] << 8;
}

/* Keeps the smallest values seen, in rising order. */
static void keep_least(int least[OUTLIERS + 1], int value)
{
    for (int i = 0; i <= OUTLIERS; i++) {
        const int larger = MAX(least[i], value);
        least[i] = MIN(least[i], value);
        value = larger;
    }
}

static struct window choose_window(const uint8_t *samples, size_t stride, int width, int height)
{
    int values[GRID_POINTS], neighbours[GRID_POINTS], least[OUTLIERS + 1], most[OUTLIERS + 1];
    for (int i = 0; i <= OUTLIERS; i++)
        least[i] = most[i] = FULL_RANGE;
    for (int i = 0; i < GRID_POINTS; i++) {
        const uint8_t *row = samples + (size_t)(i / GRID_SIDE * height / GRID_SIDE) * stride;
        const int x = i % GRID_SIDE * width / GRID_SIDE;
        values[i] = sample_at(row, x);
        neighbours[i] = sample_at(row, x < 2 ? x : x - 2); /* the same colour in a Bayer mosaic */
        keep_least(least, values[i]);
        keep_least(most, -values[i]);
    }
    const int low = least[OUTLIERS], high = -most[OUTLIERS];
    double roughness = 0;
    for (int i = 0; i < GRID_POINTS; i++)
        roughness += abs(CLAMP(neighbours[i], low, high) - CLAMP(values[i], low, high));
    /* The stretch fades out between a quarter and a half of the range, so it never flickers. */
    const double span = high - low + 1, wanted = span * MAX(1, 4 * span / FULL_RANGE);
    const int window =
        CLAMP(MAX(wanted, 256 * roughness / GRID_POINTS / ROUGHEST), 256, FULL_RANGE);
    return (struct window){CLAMP((low + high + 1 - window) / 2, 0, FULL_RANGE - window), window};
}

void levels_narrow(const void *samples, size_t stride, const struct image *target)
{
    const struct window window = choose_window(samples, stride, target->width, target->height);
    const uint16_t black = window.black, top = window.width - 1;
    const uint16_t gain = MIN((1 << 24) / window.width, UINT16_MAX);
    for (int y = 0; y < target->height; y++)
        for (int x = 0; x < target->width; x += CHUNK) {
            /* The copy is aligned and overlaps nothing, so that the loop vectorises. */
            uint16_t words[CHUNK];
            const int count = MIN(CHUNK, target->width - x);
            memcpy(words, (const uint8_t *)samples + y * stride + x * sizeof *words,
                   count * sizeof *words);
            uint8_t *grey = target->pixels + (size_t)y * target->stride + x;
            for (int i = 0; i < count; i++) {
                const uint16_t above = words[i] > black ? words[i] - black : 0;
                grey[i] = (uint32_t)MIN(above, top) * gain >> 16;
            }
        }
}
