/* Between codec.c and the readers of each format. */
#pragma once

#include "core/image/image.h"

struct decoding {
    const uint8_t *bytes;
    size_t size;
    const struct framing *wanted; /* NULL: read the header only */

    /* Filled by the reader, as stored, before any turning. */
    int width, height;
    int orientation;    /* EXIF's 1 to 8, or 0 */
    struct image image; /* perhaps reduced; the caller frees it, also after a failure */
};

bool decode_jpeg(struct decoding *decoding, struct error *error);
bool decode_png(struct decoding *decoding, struct error *error);
bool decode_pnm(struct decoding *decoding, struct error *error);
bool decode_webp(struct decoding *decoding, struct error *error);
bool decode_tiff(struct decoding *decoding, struct error *error);
/* BMP, and PNM with one byte a sample. */
bool decode_with_stb(struct decoding *decoding, struct error *error);

/* Records the stored size, unless it is past the limits. */
static inline bool decoding_set_size(struct decoding *decoding, int64_t width, int64_t height,
                                     struct error *error)
{
    decoding->width = (int)width;
    decoding->height = (int)height;
    return image_check_size(width, height, error);
}

/* Gives the image two bytes a pixel, for levels_narrow() to work in place. */
static inline bool decoding_new_deep_image(struct decoding *decoding, struct error *error)
{
    const int width = decoding->width, height = decoding->height;
    decoding->image =
        (struct image){width, height, 2 * width, allocate((size_t)width * height, 2, error)};
    return decoding->image.pixels;
}

/* The BT.601 weights that JPEG uses. */
static inline unsigned luma_of(unsigned red, unsigned green, unsigned blue)
{
    return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}
