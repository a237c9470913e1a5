#include "daemon/sources/backlog.h"

#include <math.h>

#define SHORTEST_PAUSE 0.3
#define LONGEST_GAP_IN_A_BURST 0.02
/* So that a flood cannot keep every frame back. */
#define LONGEST_BURST 1.0

double backlog_step(struct backlog *backlog, double now, double period, bool whole_frame_waits)
{
    const double interval = now - backlog->arrival, gap = fmin(period / 2, LONGEST_GAP_IN_A_BURST);
    const bool is_first = !backlog->arrival;
    if (is_first || interval > fmax(SHORTEST_PAUSE, 2 * backlog->interval))
        backlog->ends = now + LONGEST_BURST;
    else if (now > backlog->ends || (interval > gap && !whole_frame_waits))
        backlog->ends = 0;
    backlog->arrival = now;
    backlog->interval = is_first ? 0 : interval;
    return backlog->ends ? gap : 0;
}
