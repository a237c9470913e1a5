/* The flat: five rooms, and boxes for everything in them. Metres; z is the height.
 *
 *   9.6 +-----------+-------+
 *       |  bedroom  | bath  |
 *   5.6 +-------  --+-  ----+
 *       |       hall        |
 *   4.0 +--  ------+----  --+
 *       |  lounge   kitchen |
 *   0   +----------+--------+
 *       0                  10
 */
#pragma once

#include "core/sim/textures.h"

#include <stdbool.h>

#define FLAT_HEIGHT 2.5f

enum flat_room { BATHROOM, BEDROOM, HALL, KITCHEN, LOUNGE, FLAT_ROOM_COUNT };
enum { MAX_FLAT_BOXES = 160 };

struct flat_finish {
    enum material wall, floor;
};

struct box {
    float x0, x1, y0, y1, z0, z1;
    enum material face; /* of the wide sides */
    enum material body; /* of the top, the bottom and the narrow sides */
    bool is_wall;       /* its sides take the finish of the room that they face */
};

extern const char *const flat_room_names[FLAT_ROOM_COUNT];
extern const struct flat_finish flat_finishes[FLAT_ROOM_COUNT];
extern const struct box flat_boxes[];
extern const int flat_box_count;

static inline enum flat_room flat_room_at(float x, float y)
{
    if (y < 4.0f)
        return x < 5.6f ? LOUNGE : KITCHEN;
    if (y < 5.6f)
        return HALL;
    return x < 6.2f ? BEDROOM : BATHROOM;
}
