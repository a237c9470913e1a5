/* Telling whether the view has moved, through sensor noise and flicker. */
#pragma once

#include "core/image/image.h"

enum { GLIMPSE_WIDTH = 32, GLIMPSE_HEIGHT = 24 };

/* A picture so small that noise has averaged out. */
struct glimpse {
    uint8_t pixels[GLIMPSE_WIDTH * GLIMPSE_HEIGHT];
};

void glimpse_take(struct glimpse *glimpse, const struct image *image);
bool glimpses_match(const struct glimpse *a, const struct glimpse *b);
