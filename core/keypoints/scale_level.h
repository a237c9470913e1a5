/* One level of the scale space: the frame, shrunk and smoothed. */
#pragma once

#include <stdint.h>

enum {
    LEVEL_COUNT = 3,
    MAX_LEVEL_WIDTH = 224,
    MAX_LEVEL_HEIGHT = 168,
    MAX_LEVEL_PIXELS = MAX_LEVEL_WIDTH * MAX_LEVEL_HEIGHT,
    GREY_STEPS = 16, /* to one grey level of the frame */
};

struct scale_level {
    int width, height; /* rows are not padded */
    int16_t *pixels;   /* one more may be read at each end */
};
