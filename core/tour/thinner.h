/* Thinning a source with times of its own to about a given rate. A source that is slower, or up to
 * 15% faster, loses no frame, even if its times jitter. Tours and live sources share it. */
#pragma once

#include <stdbool.h>

struct thinner {
    double period;
    double previous, due; /* the last time seen, and when the next frame should be kept */
    double mean_interval; /* of the source, lately */
    int seen;
};

struct thinner thinner_at(double fps);

/* Call once for every frame. A long pause or a step backwards starts afresh, keeping the frame. */
bool thinner_keeps(struct thinner *thinner, double seconds);
