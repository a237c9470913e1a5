/* Describing the surroundings of one spot. */
#pragma once

#include "core/places/edges.h"
#include "core/places/view.h"

enum { PATCH_CELLS = 16 };

/* Where each cell's box starts, from the spot. */
struct patch_grid {
    float x[PATCH_CELLS], y[PATCH_CELLS];
};

struct patch_grid patch_grid_turned(float radians);

/* `x` and `y` are in the pixels of the level that `edges` was made from. */
void patch_describe(const struct edges *edges, const struct patch_grid *grid, float x, float y,
                    enum spot_kind kind, struct patch *patch, struct term *term);
