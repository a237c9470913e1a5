/* Raw pixel formats, from a camera or a producer, to grey. */
#pragma once

#include "core/image/image.h"

/* Where the brightness is. Colour planes are never looked at. */
enum pixel_layout {
    PIXELS_PLANE, /* a byte a pixel comes first */
    PIXELS_EVEN_BYTES,
    PIXELS_ODD_BYTES,
    PIXELS_WORDS, /* two bytes, with the low `bits` in use */
    PIXELS_RGB,
    PIXELS_BGR,
    PIXELS_RGBA,
    PIXELS_BGRA,
    PIXELS_ABGR,
};

enum pixel_colours { COLOURS_GREY, COLOURS_YUV, COLOURS_RGB, COLOURS_BAYER };

struct pixel_format {
    const char *encoding; /* the name in a pushed frame, or NULL */
    uint32_t fourcc;      /* V4L2's code, or 0 */
    enum pixel_layout layout;
    enum pixel_colours colours;
    int bits; /* of a sample */
};

/* NULL if there is none. */
const struct pixel_format *pixel_format_of_fourcc(uint32_t fourcc);
/* By its name in sensor_msgs/Image. */
const struct pixel_format *pixel_format_named(const char *encoding, struct error *error);

struct raw_picture {
    const struct pixel_format *format;
    uint32_t width, height;
    uint32_t stride;    /* 0 if rows are not padded */
    bool limited_range; /* black is 16 and white 235 */
    const uint8_t *bytes;
    size_t size;
    bool is_big_endian; /* for samples of 16 bits */
};

/* Whether the picture's size is allowed and its bytes hold all of it. */
bool raw_picture_check(const struct raw_picture *picture, struct error *error);

/* Checks it, and fits it to `target` as image_fit() does. `scratch` starts zeroed, is remade only
 * when the picture's size changes, and is the caller's to image_free(). */
bool raw_picture_fit(const struct raw_picture *picture, double picture_aspect, double aspect,
                     const struct image *target, struct image *scratch, struct error *error);
