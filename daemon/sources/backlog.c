#include "daemon/sources/backlog.h"

#include <math.h>
#include <stdbool.h>

#define SHORTEST_PAUSE 0.3
/* On a busy machine a burst has gaps, so look out for most of a period. */
#define LOOKOUT_PERIODS 0.75
#define LONGEST_LOOKOUT 0.1
/* So that a flood cannot keep every frame back. */
#define LONGEST_BURST 1.0

double backlog_step(struct backlog *backlog, double now, double period)
{
    const double interval = now - backlog->arrival;
    const bool is_first = !backlog->arrival;
    if (is_first || interval > fmax(SHORTEST_PAUSE, 2 * backlog->interval))
        backlog->ends = now + LONGEST_BURST;
    backlog->arrival = now;
    backlog->interval = is_first ? 0 : interval;
    return now < backlog->ends ? fmin(LOOKOUT_PERIODS * period, LONGEST_LOOKOUT) : 0;
}
