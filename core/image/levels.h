/* Bringing other ranges of brightness to 0..255. */
#pragma once

#include "core/image/image.h"

/* Stretches video levels, where black is 16 and white 235, in place. */
void levels_expand_video(const struct image *image);

/* Maps 16-bit samples, little-endian and in rows `stride` bytes apart, onto `target`, which has
 * their size and may start at the same address. A picture that uses little of the range is
 * stretched. */
void levels_narrow(const void *samples, size_t stride, const struct image *target);
