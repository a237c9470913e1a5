/* Telling whether the view has moved, through sensor noise and flicker. */
#pragma once

#include "core/image/image.h"

enum { THUMBNAIL_WIDTH = 32, THUMBNAIL_HEIGHT = 24 };

/* A picture so small that noise has averaged out. */
struct thumbnail {
    uint8_t pixels[THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT];
};

void thumbnail_take(struct thumbnail *thumbnail, const struct image *image);
/* Whether the mean absolute difference, each less its own mean, is no more than noise or a pixel of
 * motion would leave, and the brightness is about the same. */
bool thumbnails_match(const struct thumbnail *a, const struct thumbnail *b);
