/* Tells from the views alone whether the robot has moved, and for how long it has travelled. */
#pragma once

#include "core/places/geometry.h"

enum motion {
    MOTION_NONE,    /* the view has not changed enough to be a new one */
    MOTION_UNCLEAR, /* a standing robot's view is gone: blocked, or the robot was carried off */
    MOTION_MOVED,
};

/* A view that stays in sight over several moves. */
struct scene {
    struct spots spots;
    int moves;
    bool has_drifted; /* when last seen, it was a step or more from where it began */
};

/* Starts zeroed, but for `hamming`. Callers read the two clocks; the rest is private. */
struct odometer {
    hamming_kernel *hamming;
    double travel_seconds;
    double standing_seconds;

    struct spots anchor; /* the view at the last move */
    struct scene scene;
    bool is_covered; /* the anchor is out of sight, and the scene stands in for it */
    struct spots previous;
    bool resting;
    double unclear_seconds, blind_seconds;
    uint8_t fixedness[CELL_COUNT];
};

/* `elapsed` is the time since the frame before, blind or not. */
enum motion odometer_step(struct odometer *odometer, const struct spots *spots, double elapsed);
void odometer_step_blind(struct odometer *odometer, double elapsed);

/* Flags the spots that belong to the world, and not to what rides along with the camera: the
 * robot's own body, dirt on the lens, a caption. */
void odometer_mark_world(const struct odometer *odometer, const struct spots *spots, bool *world);
