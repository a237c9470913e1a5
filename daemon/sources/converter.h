/* From the bytes of a camera's buffer to a grey picture: raw formats through libyuv, JPEG at a
 * reduced scale, and the rest through libv4lconvert. */
#pragma once

#include "core/image/image.h"

#include <linux/videodev2.h>

struct converter;

/* NULL if the format cannot be read. `device` stays the caller's, and must outlive it. */
struct converter *converter_new(int device, const struct v4l2_pix_format *format,
                                struct error *error);
void converter_free(struct converter *converter);

/* The width / height of the pictures. */
double converter_aspect(const struct converter *converter);

/* Takes a new frame, whose bytes must stay until the next. */
void converter_load(struct converter *converter, uint8_t *bytes, size_t size);

/* Fits that frame to `target` as image_fit() does. False if it is damaged. */
bool converter_fit(struct converter *converter, double aspect, const struct image *target,
                   struct error *error);
