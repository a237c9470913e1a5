/* The part of each picture that roomd looks at, such as one eye of a side-by-side stereo camera. */
#pragma once

#include "core/image/image.h"

/* The shares of the upright picture that are cut off at each side. All zero: the whole of it. */
struct crop {
    double left, top, right, bottom;
};

enum { CROP_TEXT_BYTES = 64 };

/* Reads "none", a half ("left", "right", "top", "bottom"), or "X,Y,WIDTH,HEIGHT" in percent. */
bool crop_parse(const char *text, struct crop *crop, struct error *error);
/* As crop_parse() takes it. Returns `text`. */
const char *crop_format(const struct crop *crop, char text[CROP_TEXT_BYTES]);

/* The width / height of the part, from that of the whole. */
double crop_aspect(const struct crop *crop, double whole_aspect);

/* Lets any reader of whole pictures read a part: after crop_begin(), have it fit the picture to
 * `whole` at `aspect`, then call crop_end(). With no crop, `whole` is the target itself. */
struct cropping {
    struct image whole;
    double aspect;
    struct image part; /* of `whole` */
    const struct image *target;
};

/* `aspect` is the part's, or 0, as in image_fit(). */
bool crop_begin(struct cropping *cropping, const struct crop *crop, double aspect,
                const struct image *target, struct error *error);
/* Fills the target and frees the rest. Also after the reader failed. */
void crop_end(struct cropping *cropping);

/* image_fit() and image_load() for a part. */
bool crop_fit(const struct image *source, double source_aspect, const struct crop *crop,
              double aspect, const struct image *target, struct error *error);
bool crop_load(const char *path, const struct crop *crop, double aspect, const struct image *target,
               struct error *error);
