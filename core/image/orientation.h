/* EXIF orientation: how a camera says that it was held. */
#pragma once

#include "core/image/image.h"

#define EXIF_SIGNATURE "Exif\0"

/* 1 to 8, or 0 if the block, with or without EXIF_SIGNATURE and its NUL, gives none. */
int orientation_from_exif(const uint8_t *block, size_t size);

bool orientation_swaps_sides(int orientation);

/* Replaces an image that owns its pixels by the upright one. */
bool orientation_undo(struct image *image, int orientation, struct error *error);
