/* The light in the flat, as a map of the floor plan, and the camera's response to it. */
#pragma once

#include "core/sim/flat.h"
#include "core/sim/sim.h"

enum { LIGHT_CELLS_PER_METRE = 10, LIGHT_MAP_SIDE = 102, EXPOSURE_STEPS = 512 };

struct light_map {
    float at[LIGHT_MAP_SIDE][LIGHT_MAP_SIDE]; /* [y][x] */
};

struct lighting {
    struct light_map open, floor; /* without and with the shadows of the furniture */
    float window, lamp;           /* how brightly those glow */
    float noise;                  /* its standard deviation, in grey levels */
    float grey[EXPOSURE_STEPS];   /* for a reflectance from 0 to 255 times the light */
};

void lighting_set(struct lighting *lighting, enum sim_light light);

static inline float light_at(const struct light_map *map, float x, float y)
{
    /* Nothing outside the outer walls is ever seen. */
    float across = x * LIGHT_CELLS_PER_METRE, along = y * LIGHT_CELLS_PER_METRE;
    int column = (int)across, row = (int)along;
    const float *near = &map->at[row][column], *far = &map->at[row + 1][column];
    float first = near[0] + (across - column) * (near[1] - near[0]);
    float second = far[0] + (across - column) * (far[1] - far[0]);
    return first + (along - row) * (second - first);
}
