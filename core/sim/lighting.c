#include "core/sim/lighting.h"

#include "core/base/numbers.h"

#include <math.h>

struct condition {
    float ambient, from_windows, from_lamps; /* light that falls on surfaces */
    float window, lamp;                      /* how those look themselves */
    float gamma, noise;
};

static const struct condition conditions[SIM_LIGHT_COUNT] = {
    [SIM_DAY] = {0.82f, 0.30f, 0, 1.05f, 0.9f, 1.0f, 1.0f},
    [SIM_CLOUDY] = {0.62f, 0.18f, 0.12f, 0.85f, 1.1f, 1.05f, 1.5f},
    [SIM_DUSK] = {0.42f, 0.16f, 0.26f, 0.58f, 1.15f, 1.25f, 2.5f},
    [SIM_NIGHT] = {0.28f, 0, 0.62f, 0.16f, 1.2f, 1.15f, 3.0f},
    [SIM_DARK] = {0.012f, 0, 0, 0.012f, 0.012f, 1.0f, 1.0f},
};

static void add_source(struct light_map *map, const struct box *source, float strength)
{
    static const float half_strength_metres = 1.7f;
    float x = (source->x0 + source->x1) / 2, y = (source->y0 + source->y1) / 2;
    for (int row = 0; row < LIGHT_MAP_SIDE; row++)
        for (int column = 0; column < LIGHT_MAP_SIDE; column++) {
            float cell_x = (float)column / LIGHT_CELLS_PER_METRE;
            float cell_y = (float)row / LIGHT_CELLS_PER_METRE;
            float across = (cell_x - x) / half_strength_metres;
            float along = (cell_y - y) / half_strength_metres;
            float falloff = 1 + (across * across + along * along) / 2;
            map->at[row][column] += strength / (falloff * falloff);
        }
}

/* Dims the floor under and just around a box. */
static void add_shadow(struct light_map *map, const struct box *box)
{
    static const float fringe_metres = 0.3f;
    float darkness = box->is_wall ? 0.2f : 0.36f;
    for (int row = 0; row < LIGHT_MAP_SIDE; row++) {
        float y = (float)row / LIGHT_CELLS_PER_METRE, along = MAX(MAX(box->y0 - y, y - box->y1), 0);
        for (int column = 0; along < fringe_metres && column < LIGHT_MAP_SIDE; column++) {
            float x = (float)column / LIGHT_CELLS_PER_METRE;
            float across = MAX(MAX(box->x0 - x, x - box->x1), 0);
            float nearness = MAX(1 - sqrtf(across * across + along * along) / fringe_metres, 0);
            map->at[row][column] *= 1 - darkness * nearness * nearness;
        }
    }
}

static bool casts_shadow(const struct box *box)
{
    return box->z0 < 0.8f && box->z1 > 0.1f && MAX(box->x1 - box->x0, box->y1 - box->y0) > 0.3f;
}

void lighting_set(struct lighting *lighting, enum sim_light light)
{
    const struct condition *condition = &conditions[light];
    for (int row = 0; row < LIGHT_MAP_SIDE; row++)
        for (int column = 0; column < LIGHT_MAP_SIDE; column++)
            lighting->open.at[row][column] = condition->ambient;
    for (const struct box *box = flat_boxes; box < flat_boxes + flat_box_count; box++)
        if (box->face == WINDOW || box->face == LAMP)
            add_source(&lighting->open, box,
                       box->face == WINDOW ? condition->from_windows : condition->from_lamps);
    lighting->floor = lighting->open;
    for (const struct box *box = flat_boxes; box < flat_boxes + flat_box_count; box++)
        if (casts_shadow(box))
            add_shadow(&lighting->floor, box);

    lighting->window = condition->window;
    lighting->lamp = condition->lamp;
    lighting->noise = condition->noise;
    for (int exposure = 0; exposure < EXPOSURE_STEPS; exposure++)
        lighting->grey[exposure] = 255 * powf(exposure / 255.0f, condition->gamma);
}
