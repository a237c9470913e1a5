/* Encoded pictures: JPEG, PNG, WebP, TIFF, BMP and PNM, told apart by their first bytes. Errors
 * name a path only where one is given. */
#pragma once

#include "core/image/image.h"

/* Decodes, turns upright as EXIF says, and fits to `target` as image_fit() does. Of a JPEG only
 * the luma is decoded, at the smallest scale that covers the target. A JPEG may lack its Huffman
 * tables and have stray bytes, as webcam frames do; one that is cut off or damaged is an error. */
bool image_decode(const uint8_t *bytes, size_t size, double aspect, const struct image *target,
                  struct error *error);

/* The upright size, from the header alone. */
bool image_measure(const uint8_t *bytes, size_t size, int *width, int *height, struct error *error);
bool image_measure_file(const char *path, int *width, int *height, struct error *error);

/* Grey files in memory, to free(). `quality` is from 1 to 100. */
uint8_t *image_encode_jpeg(const struct image *image, int quality, size_t *size,
                           struct error *error);
uint8_t *image_encode_png(const struct image *image, size_t *size, struct error *error);
