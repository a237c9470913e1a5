/* Dense SIFT: a descriptor of the gradients in every patch of a regular grid. */
#pragma once

#include "core/base/arena.h"
#include "core/image/image.h"
#include "core/kernels/kernels.h"

/* The length of a descriptor. It keeps every product of two within 16 bits. */
enum { DESCRIPTOR_NORM = 240 };

struct sift_settings {
    int cell_size; /* pixels; a patch is PATCH_CELLS cells wide */
    int step;      /* cells between patches */
    int smoothing; /* passes of a 3x3 binomial blur */
    int root;      /* RootSIFT, rather than SIFT's normalise, cut, normalise */
};

struct sift;

/* How many patches fit along `pixels`. Patch p has its first cell centred on the pixel
 * p * step * cell_size. */
int sift_patches_along(const struct sift_settings *settings, int pixels);

/* Lives as long as the arena. NULL when that has failed. */
struct sift *sift_new(const struct sift_settings *settings, int width, int height,
                      const struct kernels *kernels, struct arena *arena);

/* Pools the gradients of `frame`, which has the size given to sift_new(). */
void sift_look(struct sift *sift, const struct image *frame);

/* The same for the frame that `larger`, of twice the size, last looked at. */
void sift_look_at_half(struct sift *sift, const struct sift *larger);

/* The descriptors of one row of patches, valid until the next call: DESCRIPTOR_SIZE bytes each, by
 * cell row, cell column and orientation. A patch with no gradient gives zeros. */
const uint8_t *sift_describe_row(struct sift *sift, int row);
