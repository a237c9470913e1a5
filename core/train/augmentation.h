/* Other views of a training frame: what the camera might have seen in the same room. */
#pragma once

#include "core/base/random.h"
#include "core/model/recipe.h"

/* Draws `frame` after a random change of that kind into `out`, which has the same size. A kind with
 * `count` views spreads them over its range, and this is number `index`. Motion has no drawn view:
 * the tour itself shows it. */
void augment(enum invariance kind, int index, int count, const struct image *frame,
             struct random *random, const struct image *out);

/* Draws a picture of no room at all: overlapping slanted boxes, few or many. */
void draw_synthetic_outlier(struct random *random, const struct image *out);
