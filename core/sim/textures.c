/* A painter gives a material's reflectance at (u, v) in its tile, each from 0 to 1, v upwards. The
 * five wall finishes are about equally bright, so that only their structure tells rooms apart. */
#include "core/sim/textures.h"

#include "core/base/numbers.h"
#include "core/image/image.h"

#include <math.h>

#define TURN 6.2831853f

static float fraction(float value)
{
    return value - (float)(int)value;
}

/* From 0 to 1, the same for all points of one cell of a grid. */
static float cell_shade(float column, float row)
{
    uint32_t bits = (uint32_t)column * 0x9e3779b1u + (uint32_t)row * 0x85ebca77u + 0x1234567u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return (float)(bits >> 16) / 65536;
}

/* Smooth noise from -0.5 to 0.5 that repeats with the tile. */
static float mottle(float u, float v, int columns, int rows)
{
    int left = (int)(u * columns), low = (int)(v * rows);
    int right = left + 1 == columns ? 0 : left + 1, high = low + 1 == rows ? 0 : low + 1;
    float across = fraction(u * columns), up = fraction(v * rows);
    return (1 - up) * ((1 - across) * cell_shade(left, low) + across * cell_shade(right, low)) +
           up * ((1 - across) * cell_shade(left, high) + across * cell_shade(right, high)) - 0.5f;
}

/* The distance to the nearest whole number. */
static float to_joint(float value)
{
    return 0.5f - fabsf(fraction(value) - 0.5f);
}

static float distance(float across, float up)
{
    return sqrtf(across * across + up * up);
}

static bool within(float u, float v, float left, float right, float low, float high)
{
    return u > left && u < right && v > low && v < high;
}

static float stripes(float u, float v)
{
    (void)v;
    float band = fraction(u * 4);
    return band < 0.4f || (band > 0.66f && band < 0.74f) ? 0.52f : 0.76f;
}

static float trellis(float u, float v)
{
    float rising = to_joint(2 * (u + v)), falling = to_joint(2 * (u - v + 1));
    bool is_pattern =
        MIN(rising, falling) < 0.05f || distance(0.5f - rising, 0.5f - falling) < 0.13f;
    return is_pattern ? 0.47f : 0.71f;
}

static float brick(float u, float v)
{
    float row = v * 10, column = fraction(u + (int)row % 2 / 8.0f) * 4;
    if (to_joint(row) < 0.09f || to_joint(column) < 0.03f)
        return 0.82f;
    return 0.5f + 0.2f * cell_shade(column, row) + 0.14f * mottle(u, v, 40, 40);
}

static float tiles(float u, float v)
{
    if (MIN(to_joint(u * 4), to_joint(v * 4)) < 0.035f)
        return 0.4f;
    return 0.66f + 0.06f * cell_shade(u * 4, v * 4);
}

static float mosaic(float u, float v)
{
    if (MIN(to_joint(u * 16), to_joint(v * 16)) < 0.07f)
        return 0.76f;
    return 0.42f + 0.4f * cell_shade(u * 16, v * 16);
}

static float parquet(float u, float v)
{
    bool is_turned = ((int)(u * 2) + (int)(v * 2)) % 2;
    float across = is_turned ? u : v, along = is_turned ? v : u;
    if (to_joint(across * 8) < 0.06f || to_joint(along * 2) < 0.015f)
        return 0.25f;
    return 0.38f + 0.2f * cell_shade(across * 8, along * 2) + 0.08f * mottle(across, along, 64, 6);
}

static float carpet(float u, float v)
{
    return 0.47f + 0.2f * mottle(u, v, 48, 48) + 0.1f * mottle(u, v, 12, 12);
}

static float planks(float u, float v)
{
    if (to_joint(v * 8) < 0.06f || to_joint(u + cell_shade(7, v * 8)) < 0.005f)
        return 0.24f;
    return 0.4f + 0.16f * cell_shade(3, v * 8) + 0.12f * mottle(u, v, 6, 64);
}

static float chequer(float u, float v)
{
    return ((int)(u * 2) + (int)(v * 2)) % 2 ? 0.24f : 0.7f;
}

static float pebbles(float u, float v)
{
    float row = v * 6, column = fraction(u + (int)row % 2 / 12.0f) * 6;
    if (distance(0.5f - to_joint(row), 0.5f - to_joint(column)) > 0.45f)
        return 0.3f;
    return 0.45f + 0.25f * cell_shade(column, row);
}

static float paint(float u, float v)
{
    (void)u;
    (void)v;
    return 0.86f;
}

static float wood(float u, float v)
{
    return 0.33f + 0.13f * mottle(u, v, 4, 40);
}

static float fabric(float u, float v)
{
    return 0.3f + 0.1f * mottle(u, v, 48, 48) - 0.1f * (to_joint(u) < 0.012f);
}

static float quilt(float u, float v)
{
    return 0.82f - 0.24f * (fraction(u * 3) < 0.35f) - 0.24f * (fraction(v * 3) < 0.35f);
}

static float rug(float u, float v)
{
    if (MIN(to_joint(u), to_joint(v)) < 0.07f)
        return 0.24f;
    return fraction(6 * (to_joint(u) + to_joint(v))) < 0.5f ? 0.36f : 0.68f;
}

static float curtain(float u, float v)
{
    (void)v;
    return 0.28f + 0.7f * to_joint(u * 5);
}

static float radiator(float u, float v)
{
    return to_joint(v) > 0.07f && to_joint(u * 8) < 0.16f ? 0.35f : 0.88f;
}

static float books(float u, float v)
{
    float shelf = v * 3, spine = u * 20, height = fraction(shelf);
    if (height < 0.09f || to_joint(u) < 0.02f)
        return 0.42f;
    if (height > 0.62f + 0.3f * cell_shade(spine + 40, shelf))
        return 0.1f;
    return 0.18f + 0.65f * cell_shade(spine, shelf) + 0.15f * (height > 0.45f && height < 0.52f);
}

static float jars(float u, float v)
{
    float shelf = v * 2, jar = u * 5, height = fraction(shelf);
    if (height < 0.1f || v > 0.96f || to_joint(u) < 0.02f)
        return 0.4f;
    bool is_jar = to_joint(jar) > 0.14f && height < 0.45f + 0.35f * cell_shade(jar, shelf);
    return is_jar ? 0.4f + 0.9f * to_joint(jar) : 0.18f;
}

/* A door's front: the gap round it, and a groove. */
static float panelled(float u, float v, float shade)
{
    float edge = MIN(to_joint(u), to_joint(v));
    return shade * (edge < 0.015f ? 0.3f : edge > 0.11f && edge < 0.135f ? 0.7f : 1);
}

static float cupboard(float u, float v)
{
    return within(u, v, 0.9f, 0.94f, 0.38f, 0.62f) ? 0.12f : panelled(u, v, 0.82f);
}

static float drawers(float u, float v)
{
    if (within(u, v, 0.38f, 0.62f, 0.46f, 0.56f))
        return 0.85f;
    return to_joint(u) < 0.015f || to_joint(v) < 0.035f ? 0.12f : 0.12f + wood(u, v);
}

static float wardrobe(float u, float v)
{
    return within(u, v, 0.9f, 0.95f, 0.45f, 0.55f) ? 0.9f : panelled(u, v, 0.14f + wood(v, u));
}

static float door(float u, float v)
{
    return within(u, v, 0.8f, 0.94f, 0.52f, 0.54f) ? 0.12f : panelled(u, fraction(v * 2), 0.8f);
}

static float oven(float u, float v)
{
    bool is_knob = distance((0.5f - to_joint(u * 5)) / 5, (v - 0.89f) * 1.4f) < 0.04f;
    return is_knob || within(u, v, 0.1f, 0.9f, 0.18f, 0.66f) ||
                   within(u, v, 0.1f, 0.9f, 0.72f, 0.75f)
               ? 0.1f
               : 0.6f;
}

static float washer(float u, float v)
{
    float radius = distance(u - 0.5f, (v - 0.45f) * 1.3f);
    if (radius < 0.34f)
        return radius < 0.27f ? 0.14f : 0.55f;
    return within(u, v, 0.55f, 0.9f, 0.86f, 0.93f) ? 0.2f : 0.88f;
}

static float screen(float u, float v)
{
    return MIN(to_joint(u), to_joint(v)) < 0.03f ? 0.05f : 0.08f + 0.08f * (u + v);
}

static float mirror(float u, float v)
{
    return MIN(to_joint(u), to_joint(v)) < 0.04f ? 0.2f : 0.7f + 0.3f * to_joint(1.5f * u + v);
}

static float framed(float u, float v, float picture)
{
    float edge = MIN(to_joint(u), to_joint(v));
    return edge < 0.04f ? 0.12f : edge < 0.1f ? 0.92f : picture;
}

static float landscape(float u, float v)
{
    float picture = v < 0.33f + 0.07f * sinf(TURN * u + 3)           ? 0.22f
                    : v < 0.4f + 0.45f * to_joint(2 * u + 0.2f)      ? 0.45f
                    : distance(1.4f * (u - 0.4f), v - 0.73f) < 0.08f ? 0.95f
                                                                     : 0.72f;
    return framed(u, v, picture);
}

static float abstract(float u, float v)
{
    bool in_disc = distance(u - 0.42f, v - 0.56f) < 0.22f;
    return framed(u, v, in_disc != (u > v) ? 0.25f : 0.75f);
}

static float window(float u, float v)
{
    if (to_joint(u) < 0.06f || to_joint(v) < 0.04f || fabsf(v - 0.68f) < 0.016f)
        return 0.42f;
    bool is_tree = v < 0.3f + 0.3f * mottle(u, 0, 4, 1) + 0.15f * mottle(u, v, 16, 16);
    return is_tree ? 0.66f + 0.25f * mottle(u, v, 24, 24) : 0.98f;
}

static const struct {
    float (*painter)(float u, float v);
    float width, height;
} designs[MATERIAL_COUNT] = {
    [STRIPES] = {stripes, 0.8f, 1},
    [TRELLIS] = {trellis, 0.6f, 0.8f},
    [BRICK] = {brick, 1, 0.85f},
    [TILES] = {tiles, 0.9f, 0.9f},
    [MOSAIC] = {mosaic, 1, 1},
    [PARQUET] = {parquet, 0.8f, 0.8f},
    [CARPET] = {carpet, 1, 1},
    [PLANKS] = {planks, 1.6f, 1.1f},
    [CHEQUER] = {chequer, 0.7f, 0.7f},
    [PEBBLES] = {pebbles, 0.8f, 0.7f},
    [PAINT] = {paint, 1, 1},
    [WOOD] = {wood, 0.8f, 0.5f},
    [FABRIC] = {fabric, 0.7f, 0.6f},
    [QUILT] = {quilt, 0.5f, 0.5f},
    [RUG] = {rug, 2, 1.4f},
    [CURTAIN] = {curtain, 0.55f, 2},
    [RADIATOR] = {radiator, 0.5f, 1},
    [BOOKS] = {books, 0.8f, 1},
    [JARS] = {jars, 0.6f, 0.7f},
    [CUPBOARD] = {cupboard, 0.6f, 0.8f},
    [DRAWERS] = {drawers, 0.5f, 0.26f},
    [WARDROBE] = {wardrobe, 0.6f, 2},
    [DOOR] = {door, 0.9f, 2},
    [OVEN] = {oven, 0.6f, 0.85f},
    [WASHER] = {washer, 0.65f, 0.85f},
    [SCREEN] = {screen, 1, 0.7f},
    [MIRROR] = {mirror, 1, 1},
    [LANDSCAPE] = {landscape, 1, 0.7f},
    [ABSTRACT] = {abstract, 0.6f, 0.6f},
    [WINDOW] = {window, 0.8f, 1.1f},
    [LAMP] = {paint, 1, 1},
};

static void paint_texture(struct texture *texture, enum material material)
{
    texture->width = designs[material].width;
    texture->height = designs[material].height;
    struct image level = {TILE_SIDE, TILE_SIDE, TILE_SIDE, texture->texels};
    for (int row = 0; row < TILE_SIDE; row++)
        for (int column = 0; column < TILE_SIDE; column++) {
            float shade =
                designs[material].painter((column + 0.5f) / TILE_SIDE, (row + 0.5f) / TILE_SIDE);
            level.pixels[row * TILE_SIDE + column] = (uint8_t)(255 * CLAMP(shade, 0, 1));
        }
    texture->levels[0] = level.pixels;
    for (int i = 1; i < TILE_LEVELS; i++) {
        int side = TILE_SIDE >> i;
        struct image half = {side, side, side, level.pixels + level.width * level.height};
        image_fit(&level, 1, 0, &half);
        texture->levels[i] = half.pixels;
        level = half;
    }
}

void textures_paint(struct textures *textures)
{
    for (int material = 0; material < MATERIAL_COUNT; material++)
        paint_texture(&textures->of[material], material);
}
