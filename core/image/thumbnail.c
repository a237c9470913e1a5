#include "core/image/thumbnail.h"

#include <math.h>

enum { PIXELS = THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT };

/* In grey levels: the mean difference that noise and rounding leave in a thumbnail, and the change
 * of brightness beyond which the light is worth learning. */
static const double NOISE = 0.8, FLICKER = 10;
/* The share of a scene's contrast that about one pixel of motion changes. */
static const double MOTION_SHARE = 0.03;

void thumbnail_take(struct thumbnail *thumbnail, const struct image *image)
{
    struct image target = {THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, thumbnail->pixels};
    image_fit(image, (double)image->width / image->height, 0, &target);
}

static double mean_of(const struct thumbnail *thumbnail)
{
    int sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += thumbnail->pixels[i];
    return (double)sum / PIXELS;
}

bool thumbnails_match(const struct thumbnail *a, const struct thumbnail *b)
{
    double mean_a = mean_of(a), mean_b = mean_of(b), contrast = 0, difference = 0;
    for (int i = 0; i < PIXELS; i++) {
        contrast += fabs(a->pixels[i] - mean_a) / PIXELS;
        difference += fabs((a->pixels[i] - mean_a) - (b->pixels[i] - mean_b)) / PIXELS;
    }
    return fabs(mean_a - mean_b) < FLICKER && difference < fmax(NOISE, MOTION_SHARE * contrast);
}
