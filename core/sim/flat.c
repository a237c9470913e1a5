#include "core/sim/flat.h"

#include "core/base/numbers.h"

const char *const flat_room_names[] = {"bathroom", "bedroom", "hall", "kitchen", "lounge"};

const struct flat_finish flat_finishes[] = {
    [BATHROOM] = {MOSAIC, PEBBLES}, [BEDROOM] = {TRELLIS, CARPET}, [HALL] = {STRIPES, PARQUET},
    [KITCHEN] = {TILES, CHEQUER},   [LOUNGE] = {BRICK, PLANKS},
};

// clang-format off
#define BOX(x0, x1, y0, y1, z0, z1, face, body) {x0, x1, y0, y1, z0, z1, face, body, false}
#define PLAIN(x0, x1, y0, y1, z0, z1, material) BOX(x0, x1, y0, y1, z0, z1, material, material)
/* Things centred on a line along x, or along y. */
#define ALONG_X(from, to, y, half, z0, z1, face, body, is_wall) \
    {from, to, (y) - (half), (y) + (half), z0, z1, face, body, is_wall}
#define ALONG_Y(from, to, x, half, z0, z1, face, body, is_wall) \
    {(x) - (half), (x) + (half), from, to, z0, z1, face, body, is_wall}
#define WALL(ALONG, from, to, at) ALONG(from, to, at, 0.05, 0, FLAT_HEIGHT, PAINT, PAINT, true)
#define HUNG(ALONG, from, to, at, z0, z1, face) ALONG(from, to, at, 0.08, z0, z1, face, PAINT, false)
#define PICTURE(ALONG, from, to, at, z0, z1, face) ALONG(from, to, at, 0.015, z0, z1, face, WOOD, false)
#define DOORWAY(ALONG, from, to, at) \
    ALONG(from, to, at, 0.05, 2.1, FLAT_HEIGHT, PAINT, PAINT, true), \
    HUNG(ALONG, from, to, at, 2.02, 2.1, PAINT), \
    HUNG(ALONG, (from) - 0.07, (from) + 0.01, at, 0, 2.1, PAINT), \
    HUNG(ALONG, (to) - 0.01, (to) + 0.07, at, 0, 2.1, PAINT)
#define LEG(x, y, height) PLAIN((x) - 0.025, (x) + 0.025, (y) - 0.025, (y) + 0.025, 0, height, WOOD)
#define TABLE(x0, x1, y0, y1, height) PLAIN(x0, x1, y0, y1, (height) - 0.05, height, WOOD), \
    LEG((x0) + 0.06, (y0) + 0.06, (height) - 0.05), LEG((x1) - 0.06, (y0) + 0.06, (height) - 0.05), \
    LEG((x0) + 0.06, (y1) - 0.06, (height) - 0.05), LEG((x1) - 0.06, (y1) - 0.06, (height) - 0.05)
#define CEILING_LAMP(x, y) PLAIN((x) - 0.16, (x) + 0.16, (y) - 0.16, (y) + 0.16, 2.38, 2.5, LAMP)

const struct box flat_boxes[] = {
    WALL(ALONG_X, 0, 10, 0), WALL(ALONG_X, 0, 10, 9.6),
    WALL(ALONG_Y, 0, 9.6, 0), WALL(ALONG_Y, 0, 9.6, 10),
    WALL(ALONG_X, 0, 1.5, 4), WALL(ALONG_X, 2.5, 8, 4), WALL(ALONG_X, 9, 10, 4),
    WALL(ALONG_X, 0, 3.5, 5.6), WALL(ALONG_X, 4.5, 7.5, 5.6), WALL(ALONG_X, 8.5, 10, 5.6),
    WALL(ALONG_Y, 0, 2.2, 5.6), WALL(ALONG_Y, 3.2, 4, 5.6), WALL(ALONG_Y, 5.6, 9.6, 6.2),
    DOORWAY(ALONG_X, 1.5, 2.5, 4), DOORWAY(ALONG_X, 8, 9, 4), DOORWAY(ALONG_Y, 2.2, 3.2, 5.6),
    DOORWAY(ALONG_X, 3.5, 4.5, 5.6), DOORWAY(ALONG_X, 7.5, 8.5, 5.6),

    /* Hall: the front door, a window, pictures, a radiator, a chest, coats. */
    HUNG(ALONG_Y, 4.35, 5.25, 0, 0, 2.05, DOOR),
    HUNG(ALONG_Y, 4.4, 5.2, 10, 0.9, 2.1, WINDOW),
    PICTURE(ALONG_X, 3.3, 3.9, 4.06, 1.2, 1.8, ABSTRACT),
    PICTURE(ALONG_X, 6.3, 7.2, 4.06, 1.15, 1.8, LANDSCAPE),
    HUNG(ALONG_X, 5.4, 6.5, 5.55, 0.2, 0.8, RADIATOR),
    PICTURE(ALONG_X, 5.65, 6.25, 5.54, 1.2, 1.8, ABSTRACT),
    BOX(4.5, 5.5, 4.05, 4.28, 0, 0.8, DRAWERS, WOOD),
    BOX(0.6, 1.5, 5.4, 5.55, 0.7, 1.75, CURTAIN, FABRIC),
    CEILING_LAMP(2.5, 4.8), CEILING_LAMP(7.2, 4.8),

    /* Lounge: a sofa under the window, books, a television, an armchair, a low table on a rug. */
    HUNG(ALONG_X, 1.9, 3.7, 0, 1.05, 2.15, WINDOW),
    PLAIN(1.7, 3.9, 0.1, 0.35, 0, 0.85, FABRIC), PLAIN(1.7, 3.9, 0.35, 0.85, 0, 0.42, FABRIC),
    PLAIN(1.5, 1.7, 0.1, 0.88, 0, 0.62, FABRIC), PLAIN(3.9, 4.1, 0.1, 0.88, 0, 0.62, FABRIC),
    PLAIN(1.8, 2.2, 0.35, 0.48, 0.42, 0.78, QUILT), PLAIN(3.4, 3.8, 0.35, 0.48, 0.42, 0.78, QUILT),
    BOX(0.05, 0.38, 0.7, 3.1, 0, 2.0, BOOKS, WOOD),
    BOX(3.1, 4.9, 3.58, 3.95, 0, 0.48, DRAWERS, WOOD),
    BOX(3.4, 4.6, 3.76, 3.82, 0.52, 1.22, SCREEN, WOOD),
    PLAIN(4.75, 5.3, 0.5, 1.25, 0, 0.42, FABRIC), PLAIN(5.3, 5.5, 0.5, 1.25, 0, 0.9, FABRIC),
    PICTURE(ALONG_Y, 0.5, 1.6, 5.54, 1.2, 1.95, LANDSCAPE),
    LEG(0.9, 0.4, 1.4), PLAIN(0.75, 1.05, 0.25, 0.55, 1.4, 1.7, LAMP),
    PLAIN(1.9, 3.9, 1.4, 2.8, 0, 0.012, RUG), TABLE(2.5, 3.3, 1.9, 2.3, 0.4),
    CEILING_LAMP(2.9, 2.1),

    /* Kitchen: cupboards, an oven, a refrigerator, a table, a dresser. */
    BOX(5.65, 7.45, 0.05, 0.62, 0, 0.84, CUPBOARD, PAINT),
    BOX(7.45, 8.05, 0.05, 0.63, 0, 0.84, OVEN, PAINT),
    BOX(8.05, 9.25, 0.05, 0.62, 0, 0.84, CUPBOARD, PAINT),
    PLAIN(5.65, 9.25, 0.05, 0.66, 0.84, 0.88, WOOD),
    BOX(5.65, 7.45, 0.05, 0.38, 1.45, 2.15, CUPBOARD, PAINT),
    BOX(8.05, 9.25, 0.05, 0.38, 1.45, 2.15, CUPBOARD, PAINT),
    PLAIN(7.45, 8.05, 0.05, 0.5, 1.55, 1.68, WOOD),
    PLAIN(6.2, 6.38, 0.2, 0.38, 0.88, 1.12, FABRIC), BOX(8.5, 9, 0.1, 0.45, 0.88, 1.17, SCREEN, PAINT),
    BOX(9.27, 9.93, 0.05, 0.72, 0, 1.85, DOOR, PAINT),
    HUNG(ALONG_Y, 1.4, 3.1, 10, 1.0, 2.15, WINDOW), HUNG(ALONG_Y, 1.7, 2.8, 9.95, 0.2, 0.8, RADIATOR),
    BOX(6.1, 7.3, 3.62, 3.95, 0, 0.85, CUPBOARD, WOOD), BOX(6.1, 7.3, 3.75, 3.95, 1.2, 1.9, JARS, WOOD),
    TABLE(7.45, 8.15, 1.9, 2.4, 0.72),
    CEILING_LAMP(7.8, 2.15),

    /* Bedroom: a bed, bedside chests, a wardrobe, curtains, a desk. */
    PLAIN(0.05, 0.15, 6.8, 8.5, 0, 1.05, WOOD), PLAIN(0.15, 2.2, 6.85, 8.45, 0, 0.22, WOOD),
    PLAIN(0.65, 2.24, 6.8, 8.5, 0.22, 0.55, QUILT), PLAIN(0.15, 0.65, 6.85, 8.45, 0.22, 0.52, PAINT),
    PLAIN(0.2, 0.6, 6.95, 7.55, 0.52, 0.66, PAINT), PLAIN(0.2, 0.6, 7.75, 8.35, 0.52, 0.66, PAINT),
    BOX(0.05, 0.5, 6.2, 6.7, 0, 0.55, DRAWERS, WOOD), BOX(0.05, 0.5, 8.6, 9.1, 0, 0.55, DRAWERS, WOOD),
    PLAIN(0.17, 0.37, 8.75, 8.95, 0.68, 0.9, LAMP), LEG(0.27, 8.85, 0.68),
    PICTURE(ALONG_Y, 7.1, 8.2, 0.06, 1.3, 2.0, LANDSCAPE),
    HUNG(ALONG_X, 2.5, 4.1, 9.6, 0.95, 2.15, WINDOW),
    BOX(2, 2.55, 9.42, 9.55, 0.1, 2.3, CURTAIN, FABRIC),
    BOX(4.05, 4.6, 9.42, 9.55, 0.1, 2.3, CURTAIN, FABRIC),
    BOX(5.6, 6.15, 6.7, 9, 0, 2.1, WARDROBE, WOOD),
    TABLE(1.6, 2.9, 5.7, 6.25, 0.74), PICTURE(ALONG_X, 1.95, 2.55, 5.66, 1.1, 1.7, ABSTRACT),
    CEILING_LAMP(3.2, 7.6),

    /* Bathroom: a bath with a curtain, a basin and mirror, a toilet, a washer, a towel. */
    BOX(6.25, 8.2, 8.8, 9.55, 0, 0.55, PAINT, PAINT), BOX(6.25, 6.95, 8.76, 8.8, 0.4, 2.2, CURTAIN, PAINT),
    HUNG(ALONG_X, 7.3, 8.9, 9.6, 1.3, 2.15, WINDOW),
    BOX(9.25, 9.9, 8.9, 9.55, 0, 0.86, WASHER, PAINT),
    BOX(9.5, 9.95, 6.9, 8.1, 0.15, 0.78, CUPBOARD, WOOD), PLAIN(9.46, 9.95, 6.87, 8.13, 0.78, 0.85, PAINT),
    HUNG(ALONG_Y, 7.05, 7.95, 10, 1.1, 1.9, MIRROR),
    PLAIN(6.25, 6.43, 7.2, 7.62, 0.3, 0.85, PAINT), PLAIN(6.25, 6.8, 7.23, 7.59, 0.28, 0.42, PAINT),
    PLAIN(6.3, 6.65, 7.3, 7.52, 0, 0.28, PAINT),
    HUNG(ALONG_X, 8.9, 9.6, 5.65, 0.4, 1.6, RADIATOR), PLAIN(9.05, 9.45, 5.73, 5.76, 0.8, 1.4, FABRIC),
    PLAIN(7.1, 8, 8.2, 8.7, 0, 0.012, FABRIC),
    CEILING_LAMP(8.1, 7.5),
};
// clang-format on

const int flat_box_count = COUNT_OF(flat_boxes);
_Static_assert(COUNT_OF(flat_boxes) <= MAX_FLAT_BOXES, "raise MAX_FLAT_BOXES");
