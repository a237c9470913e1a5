/* The flat's materials, as tiles that repeat, each with its successive halvings. */
#pragma once

#include <stdint.h>

// clang-format off
enum material {
    STRIPES, TRELLIS, BRICK, TILES, MOSAIC,                           /* walls */
    PARQUET, CARPET, PLANKS, CHEQUER, PEBBLES,                        /* floors */
    PAINT, WOOD, FABRIC, QUILT, RUG, CURTAIN, RADIATOR,
    BOOKS, JARS, CUPBOARD, DRAWERS, WARDROBE, DOOR, OVEN, WASHER, SCREEN, MIRROR,
    LANDSCAPE, ABSTRACT,
    WINDOW, LAMP,                                                     /* these give light */
    MATERIAL_COUNT
};
// clang-format on

enum { TILE_SIDE = 128, TILE_LEVELS = 7, TILE_BYTES = TILE_SIDE * TILE_SIDE * 4 / 3 };

struct texture {
    float width, height; /* of one tile, in metres */
    const uint8_t *levels[TILE_LEVELS];
    uint8_t texels[TILE_BYTES];
};

struct textures {
    struct texture of[MATERIAL_COUNT];
};

void textures_paint(struct textures *textures);
