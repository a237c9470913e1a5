/* A steady time for pushed frames, whose stamps may be missing, out of order, or step. */
#pragma once

#include "core/frame/frame.h"

/* Starts zeroed but for the settings. Times are nanoseconds. */
struct producer_clock {
    bool is_live;
    double fps;

    int64_t stamp, arrival; /* of the last frame that was in order */
    int64_t elapsed;
    int stragglers; /* in a row */
    /* The stamps count from the start of a simulation: they are on neither of our clocks, and are
     * too small for a date. */
    bool is_simulated;
};

/* `frame` comes stamped with its arrival. Sets its seconds and cut, and its stamps to `stamp`
 * unless that is 0. */
void producer_clock_place(struct producer_clock *clock, int64_t stamp, struct frame *frame);
