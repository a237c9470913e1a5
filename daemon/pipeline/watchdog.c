/* systemd's watchdog. Having no camera is no reason for a restart; having a frame and never
 * finishing it is. */
#include "daemon/pipeline/stages.h"

#include <math.h>
#include <systemd/sd-daemon.h>

double watchdog_feed(struct watchdog *watchdog, const struct pipeline *pipeline, double now)
{
    if (now < watchdog->due)
        return watchdog->due;
    uint64_t microseconds;
    if (sd_watchdog_enabled(0, &microseconds) <= 0)
        return watchdog->due = INFINITY;
    long long labelled = pipeline->frames_labelled;
    bool idle = labelled + pipeline->frames_lost == pipeline->frames_begun;
    if (idle || labelled != watchdog->labelled)
        sd_notify(0, "WATCHDOG=1");
    watchdog->labelled = labelled;
    return watchdog->due = now + (double)microseconds / 1e6 / 4;
}
