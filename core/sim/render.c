/* One ray a column. The camera is level and everything is a box, so a column crosses only upright
 * sides, each at one depth, and level planes, whose depth follows from the row. The nearest surface
 * is found for each pixel first, and only that one is shaded. */
#include "core/sim/render.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>

#define EYE_HEIGHT 1.0f
#define FOCAL_WIDTHS 0.68f /* 73 degrees across */
#define SKIRTING_HEIGHT 0.1f
#define NEAREST_DEPTH 0.01f

struct surface {
    const struct box *box; /* NULL for the floor and the ceiling */
    enum material material;
    bool is_level;
    float height; /* of a level one */
    float depth;  /* of an upright one */
    bool faces_x;
};

struct column {
    const struct textures *textures;
    const struct lighting *lighting;
    int rows;
    float focal, horizon;
    float x, y, dx, dy; /* the ray: depth d along the camera's axis is at (x + d dx, y + d dy) */
    float per_row[MAX_WORKING_SIDE]; /* the depth of a plane one metre below the eye */

    struct surface surfaces[2 * MAX_FLAT_BOXES + 4];
    int surface_count;
    float depths[MAX_WORKING_SIDE], exposures[MAX_WORKING_SIDE];
    int nearest[MAX_WORKING_SIDE];
};

struct crossing {
    const struct box *box;
    float enter, leave;
    bool faces_x;
};

/* The first row whose centre is below that height at that depth. */
static int row_below(const struct column *column, float height, float depth)
{
    float row = column->horizon + (EYE_HEIGHT - height) * column->focal / depth + 0.5f;
    return (int)CLAMP(row, 0, column->rows);
}

static void add_surface(struct column *column, struct surface surface, int first, int end)
{
    int index = column->surface_count++;
    column->surfaces[index] = surface;
    float drop = surface.is_level ? EYE_HEIGHT - surface.height : 0;
    for (int row = first; row < end; row++) {
        float depth = surface.depth + drop * column->per_row[row];
        bool is_nearer = depth <= column->depths[row];
        column->nearest[row] = is_nearer ? index : column->nearest[row];
        column->depths[row] = is_nearer ? depth : column->depths[row];
    }
}

static enum material side_material(const struct column *column, const struct crossing *crossing)
{
    const struct box *box = crossing->box;
    float x_side = box->x1 - box->x0, y_side = box->y1 - box->y0, before = crossing->enter - 0.01f;
    if (box->is_wall)
        return flat_finishes[flat_room_at(column->x + before * column->dx,
                                          column->y + before * column->dy)]
            .wall;
    return (crossing->faces_x ? y_side : x_side) > 0.9f * MAX(x_side, y_side) ? box->face
                                                                              : box->body;
}

static void add_box(struct column *column, const struct crossing *crossing)
{
    const struct box *box = crossing->box;
    float enter = MAX(crossing->enter, NEAREST_DEPTH);
    int top = row_below(column, box->z1, enter), bottom = row_below(column, box->z0, enter);
    struct surface side = {box, side_material(column, crossing), .depth = enter,
                           .faces_x = crossing->faces_x};
    if (crossing->enter > NEAREST_DEPTH)
        add_surface(column, side, top, bottom);

    struct surface lid = {box, box->body, .is_level = true};
    if (box->is_wall && box->z0 == 0) {
        side.material = PAINT;
        add_surface(column, side, row_below(column, SKIRTING_HEIGHT, enter), bottom);
    } else if (box->z1 < EYE_HEIGHT) {
        lid.height = box->z1;
        add_surface(column, lid, row_below(column, box->z1, crossing->leave), top);
    } else if (box->z0 > EYE_HEIGHT) {
        lid.height = box->z0;
        add_surface(column, lid, bottom, row_below(column, box->z0, crossing->leave));
    }
}

/* Lists the boxes that the ray crosses in the plan, and gives the depth of the first full wall. */
static int cross_boxes(const struct column *column, struct crossing *crossings, float *wall_depth)
{
    float per_x = 1 / (column->dx + 1e-12f), per_y = 1 / (column->dy + 1e-12f);
    int count = 0;
    for (const struct box *box = flat_boxes; box < flat_boxes + flat_box_count; box++) {
        float at_x0 = (box->x0 - column->x) * per_x, at_x1 = (box->x1 - column->x) * per_x;
        float at_y0 = (box->y0 - column->y) * per_y, at_y1 = (box->y1 - column->y) * per_y;
        float enter_x = MIN(at_x0, at_x1), enter_y = MIN(at_y0, at_y1);
        float leave_x = MAX(at_x0, at_x1), leave_y = MAX(at_y0, at_y1);
        float enter = MAX(enter_x, enter_y), leave = MIN(leave_x, leave_y);
        if (enter > leave || leave < NEAREST_DEPTH || enter > *wall_depth)
            continue;
        crossings[count++] = (struct crossing){box, enter, leave, enter_x > enter_y};
        if (box->is_wall && box->z0 == 0)
            *wall_depth = enter;
    }
    return count;
}

static void find_nearest(struct column *column)
{
    struct crossing crossings[MAX_FLAT_BOXES];
    float wall_depth = INFINITY;
    int count = cross_boxes(column, crossings, &wall_depth);
    for (int row = 0; row < column->rows; row++) {
        column->depths[row] = INFINITY;
        column->nearest[row] = 0;
    }
    column->surface_count = 0;
    add_surface(column,
                (struct surface){.material = PAINT, .is_level = true, .height = FLAT_HEIGHT}, 0,
                row_below(column, FLAT_HEIGHT, wall_depth));
    add_surface(column, (struct surface){.is_level = true}, row_below(column, 0, wall_depth),
                column->rows);
    for (int i = 0; i < count; i++)
        if (crossings[i].enter <= wall_depth)
            add_box(column, &crossings[i]);
}

/* The halving at which a pixel that covers this many texels sees about one. */
static int level_for(float texels)
{
    unsigned whole = (unsigned)MIN(texels * 1.2f, 1 << (TILE_LEVELS - 1));
    return 31 - __builtin_clz(whole | 1);
}

/* Bilinear, at (u, v) tiles, both positive. */
static inline float sample(const struct texture *texture, int level, float u, float v)
{
    enum { ONE = 256 };
    unsigned side = TILE_SIDE >> level, mask = side - 1;
    unsigned across = ((int)(u * (TILE_SIDE * ONE)) >> level) - ONE / 2;
    unsigned up = ((int)(v * (TILE_SIDE * ONE)) >> level) - ONE / 2;
    const uint8_t *low = texture->levels[level] + (up / ONE & mask) * side;
    const uint8_t *high = texture->levels[level] + ((up / ONE + 1) & mask) * side;
    unsigned left = across / ONE & mask, right = (left + 1) & mask;
    int rightward = across % ONE, upward = up % ONE;
    int below = low[left] * ONE + rightward * (low[right] - low[left]);
    int above = high[left] * ONE + rightward * (high[right] - high[left]);
    return (below * ONE + upward * (above - below)) * (1.0f / (ONE * ONE));
}

/* Tiles a metre, such that a whole number of them covers a piece of furniture. */
static float fitted_density(float extent, float tile)
{
    return MAX((int)(extent / tile + 0.5f), 1) / extent;
}

static float glow_or(const struct lighting *lighting, enum material material, float light)
{
    return material == WINDOW ? lighting->window : material == LAMP ? lighting->lamp : light;
}

static void shade_upright(struct column *column, const struct surface *surface, int first, int end)
{
    const struct box *box = surface->box;
    const struct texture *texture = &column->textures->of[surface->material];
    float x = column->x + surface->depth * column->dx, y = column->y + surface->depth * column->dy;
    float along = surface->faces_x ? y : x, base = 0;
    float across_density = 1 / texture->width, up_density = 1 / texture->height;
    if (!box->is_wall) {
        along -= surface->faces_x ? box->y0 : box->x0;
        base = box->z0;
        across_density = fitted_density(surface->faces_x ? box->y1 - box->y0 : box->x1 - box->x0,
                                        texture->width);
        up_density = fitted_density(box->z1 - box->z0, texture->height);
    }
    float pixel = surface->depth / column->focal;
    float slant = 1 / MAX(fabsf(surface->faces_x ? column->dx : column->dy), 0.05f);
    int level = level_for(TILE_SIDE * pixel * MAX(across_density * slant, up_density));
    float light = light_at(&column->lighting->open, x, y) * (surface->faces_x ? 0.86f : 0.98f);
    light = glow_or(column->lighting, surface->material, light);
    for (int row = first; row < end; row++) {
        float z = EYE_HEIGHT + (column->horizon - row - 0.5f) * pixel;
        float dimming = 1 - 0.1f * (z - 1.4f) * (z - 1.4f); /* towards the floor and the ceiling */
        column->exposures[row] =
            light * dimming *
            sample(texture, level, 1 + along * across_density, 1 + (z - base) * up_density);
    }
}

static void shade_level(struct column *column, const struct surface *surface, int first, int end)
{
    const struct box *box = surface->box;
    const struct lighting *lighting = column->lighting;
    bool is_floor = !box && surface->height == 0;
    const struct light_map *map = surface->height < 0.1f ? &lighting->floor : &lighting->open;
    float facing = surface->height < EYE_HEIGHT ? 1.05f : 0.8f;
    float stretch = 1 / fabsf(EYE_HEIGHT - surface->height);
    for (int row = first; row < end; row++) {
        float depth = column->depths[row];
        float x = column->x + depth * column->dx, y = column->y + depth * column->dy;
        enum material material =
            is_floor ? flat_finishes[flat_room_at(x, y)].floor : surface->material;
        const struct texture *texture = &column->textures->of[material];
        float light = glow_or(lighting, material, facing * light_at(map, x, y));
        float per_width = 1 / texture->width, per_height = 1 / texture->height;
        /* A pixel's footprint is long and thin; this is between its two sides. */
        float footprint = depth * (0.6f + 0.4f * depth * stretch) * per_height;
        column->exposures[row] =
            light * sample(texture, level_for(TILE_SIDE / column->focal * footprint),
                           1 + (x - (box ? box->x0 : 0)) * per_width,
                           1 + (y - (box ? box->y0 : 0)) * per_height);
    }
}

static void shade(struct column *column)
{
    for (int first = 0, end = 0; first < column->rows; first = end) {
        while (end < column->rows && column->nearest[end] == column->nearest[first])
            end++;
        const struct surface *surface = &column->surfaces[column->nearest[first]];
        (surface->is_level ? shade_level : shade_upright)(column, surface, first, end);
    }
}

static void develop(const struct column *column, uint32_t noise_state, uint8_t *pixel, int stride)
{
    /* The difference of two uniform bytes has a standard deviation of 104. */
    float noise_scale = column->lighting->noise / 104;
    const float *grey = column->lighting->grey;
    for (int row = 0, rows = column->rows; row < rows; row++, pixel += stride) {
        noise_state = noise_state * 1664525 + 1013904223;
        int noise = (int)(noise_state >> 24) - (int)(noise_state >> 16 & 255);
        int exposure = MIN((int)column->exposures[row], EXPOSURE_STEPS - 1);
        int level = (int)(grey[exposure] + noise * noise_scale + 0.5f);
        *pixel = CLAMP(level, 0, 255);
    }
}

void render_view(const struct textures *textures, const struct lighting *lighting, struct pose pose,
                 struct random *random, const struct image *target)
{
    struct column column = {
        textures,    lighting,   .rows = target->height, .focal = FOCAL_WIDTHS * target->width,
        .x = pose.x, .y = pose.y};
    /* The quarter keeps every row's centre off the horizon. */
    column.horizon = floorf(target->height * random_between(random, 0.455, 0.47)) + 0.25f;
    for (int row = 0; row < column.rows; row++)
        column.per_row[row] = column.focal / (row + 0.5f - column.horizon);
    float ahead_x = cos(pose.heading), ahead_y = sin(pose.heading);
    for (int x = 0; x < target->width; x++) {
        float rightward = (x + 0.5f - target->width / 2.0f) / column.focal;
        column.dx = ahead_x + rightward * ahead_y;
        column.dy = ahead_y - rightward * ahead_x;
        find_nearest(&column);
        shade(&column);
        develop(&column, (uint32_t)random_bits(random), target->pixels + x, target->stride);
    }
}
