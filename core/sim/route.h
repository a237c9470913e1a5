/* Where the simulated robot is at each frame: a closed path, which the seed makes it drive with a
 * little weaving, uneven speed and a wandering gaze. */
#pragma once

#include "core/sim/sim.h"

enum { ROUTE_STREAM = 0, MAX_ROUTE_SAMPLES = 1024 };

struct point {
    double x, y;
};

/* The sum of two waves of unrelated lengths, which stays within -1 and 1. */
struct wobble {
    double rates[2], phases[2];
};

struct route {
    struct point samples[MAX_ROUTE_SAMPLES + 1];
    double distances[MAX_ROUTE_SAMPLES + 1]; /* along the path; the last is its length */
    int count;
    double direction; /* 1 or -1 */
    struct wobble pace, weave, gaze;
};

void route_plan(struct route *route, const struct sim_settings *settings);
int route_lap_frames(const struct route *route);
struct pose route_pose(const struct route *route, int frame);
