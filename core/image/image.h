/* Grey pictures, and fitting them to the pipeline's working size. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

/* 0 is black and 255 white. The struct is a view: only image_new() makes one that owns pixels. */
struct image {
    int width, height, stride;
    uint8_t *pixels;
};

/* What the pipeline wants of every frame. */
struct framing {
    int width, height;
    /* A picture of another shape is first centre-cropped to this width / height. 0: never crop. */
    double aspect;
};

#define DEFAULT_FRAMING ((struct framing){.width = 320, .height = 240})

/* Black, with stride == width. */
bool image_new(struct image *image, int width, int height, struct error *error);
/* Makes a zeroed or owned image one of this size, unless it is. */
bool image_resize(struct image *image, int width, int height, struct error *error);
/* Accepts a zeroed image, and leaves one. */
void image_free(struct image *image);

/* Crops `source`, which is displayed at `source_aspect` (width / height), to `aspect` unless that
 * is 0, and resamples it without aliasing to fill `target`. */
void image_fit(const struct image *source, double source_aspect, double aspect,
               const struct image *target);

/* Decodes an image file, upright, and fits it to `target` as image_fit() does. */
bool image_load(const char *path, double aspect, const struct image *target, struct error *error);

/* Whether two shapes differ by so little, as 854x480 and 16:9 do, that they count as one. */
bool image_aspects_match(double a, double b);

/* Refuses a picture that is empty or past the limits. */
bool image_check_size(int64_t width, int64_t height, struct error *error);
