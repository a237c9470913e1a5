/* Noticing a picture that is frozen, whole or in part.
 *
 * Sensor noise changes every tile of a live picture in every frame, so a tile that stays the same
 * to the bit is stale. Only tiles with grain count: borders, glare, overlays and flat-shaded
 * renderings have none. A noiseless simulator repeats itself too, but only while its robot stands,
 * and then the picture is still true. So where there is odometry, it decides. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/image.h"

enum { FREEZE_GRID = 8 };

struct freeze_tile {
    uint64_t hash;
    int repeats;
    double since;   /* the seconds of the frame that last changed it */
    bool has_moved; /* the robot, since then */
    /* Where it was then. */
    bool has_odometry;
    uint32_t odometry_epoch;
    struct pose odometry;
};

/* Starts zeroed. */
struct freeze_detector {
    struct freeze_tile tiles[FREEZE_GRID * FREEZE_GRID];
    uint8_t means[FREEZE_GRID * FREEZE_GRID]; /* of the tiles, when the view last moved */
};

/* Call for every frame. Without odometry a tile is frozen after `patience` seconds, or sooner
 * if the rest of the picture moves; INFINITY for never. Returns the frozen share of the tiles with
 * grain, or 0 if that is too little to matter. */
double freeze_step(struct freeze_detector *detector, const struct image *picture,
                   const struct frame *frame, double patience);
