#include "daemon/sources/producer_clock.h"

#include "core/base/clock.h"

#include <stdlib.h>

/* A stamp further than this from our own clock is on another, such as a recording's. */
#define SAME_CLOCK (10 * NANOSECONDS_PER_SECOND)
#define YEAR (365 * 86400 * NANOSECONDS_PER_SECOND)
/* A few stamps a little behind the newest are out of order. More mean that the clock has stepped.
 */
#define LONGEST_STRAGGLE (2 * NANOSECONDS_PER_SECOND)
enum { MAX_STRAGGLERS = 3 };

/* Time passes as the stamps say, and stands for a straggler. Where they say nothing, it passes as
 * frames arrive or, in a replay, at the set rate. */
static void advance(struct producer_clock *clock, int64_t stamp, struct frame *frame)
{
    const int64_t waited = frame->monotonic - clock->arrival;
    int64_t step = stamp && clock->stamp ? stamp - clock->stamp : 0;
    if (step < 0 && -step < LONGEST_STRAGGLE && clock->stragglers++ < MAX_STRAGGLERS)
        return;
    frame->follows_cut = !clock->is_live && step < 0;
    if (step <= 0 || step >= (clock->is_live ? waited + SAME_CLOCK : INT64_MAX / 4))
        step = clock->is_live ? waited : NANOSECONDS_PER_SECOND / clock->fps;
    if (clock->arrival && __builtin_add_overflow(clock->elapsed, step, &clock->elapsed))
        clock->elapsed = 0;
    clock->stamp = stamp;
    clock->arrival = frame->monotonic;
    clock->stragglers = 0;
}

void producer_clock_place(struct producer_clock *clock, int64_t stamp, struct frame *frame)
{
    advance(clock, stamp, frame);
    frame->seconds = (double)clock->elapsed / NANOSECONDS_PER_SECOND;
    const int64_t age = frame->stamp - stamp;
    clock->is_simulated = stamp && stamp < YEAR && llabs(age) > SAME_CLOCK &&
                          llabs(frame->monotonic - stamp) > SAME_CLOCK;
    if (!stamp)
        return;
    if (age > 0 && age < SAME_CLOCK)
        frame->monotonic -= age;
    frame->stamp = stamp;
}
