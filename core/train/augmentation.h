/* Data augmentation: what the camera might also have seen where a training frame was taken. */
#pragma once

#include "core/base/random.h"
#include "core/model/recipe.h"

/* A kind that is drawn `count` times spreads them over its range, and this is number `index`. */
struct augmentation {
    enum invariance kind;
    int index, count;
    float weight; /* of its tangent in S, where the recipe normalises its tangents */
};

/* Those of one frame. The first `sample_count` are changes too large for a tangent to stand for,
 * and are learnt from as samples too. Motion has none: the tour itself shows it. */
struct augmentations {
    struct augmentation items[16];
    int count, sample_count;
};

struct augmentations augmentations_of(const struct recipe *recipe);

/* Draws `frame` after a random change of that kind into `out`, which has the same size. */
void augment(struct augmentation augmentation, const struct image *frame, struct random *random,
             const struct image *out);

/* Draws a picture of no room at all: overlapping slanted boxes, few or many. */
void draw_synthetic_outlier(struct random *random, const struct image *out);
