/* Noticing a picture that is frozen, whole or in part.
 *
 * Sensor noise changes every tile of a live picture in every frame, so a tile that stays the same
 * to the bit is suspect. But a video codec, a denoiser or a simulator repeats a scene at rest too,
 * and that picture is still true. Odometry tells the two apart. Without it, the way that tiles stop
 * does: a fault stops them all in one frame, and a scene at rest lets them settle one by one. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/image.h"

enum { FREEZE_GRID = 8, FREEZE_TILES = FREEZE_GRID * FREEZE_GRID };

struct freeze_tile {
    uint64_t hash;
    double since; /* the seconds of the frame that last changed it */
    int repeats;  /* since then */
    int changes;  /* until then, with no pause between them */
    bool is_frozen;
    /* Where the robot was then, and whether it has left. */
    bool has_odometry, has_moved;
    uint32_t odometry_epoch;
    struct pose odometry;
};

/* Starts zeroed. */
struct freeze_detector {
    struct freeze_tile tiles[FREEZE_TILES];
    bool repeats_at_rest; /* some tile has paused and gone on, as in a compressed stream */
};

/* Call for every frame. `patience` is for how many seconds the whole picture may repeat with no
 * other sign of a fault; with INFINITY, only odometry counts. Returns the frozen share of the tiles
 * with grain, or 0 if that is too little to matter. */
double freeze_step(struct freeze_detector *detector, const struct image *picture,
                   const struct frame *frame, double patience);
