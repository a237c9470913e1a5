/* Telling a live pipe's present from its backlog. Y4M has no stamps, and a writer that was held up,
 * or that probed its input before starting, delivers all that it held in one burst. So for a
 * while after a pause, a frame is stale if another follows sooner than a camera's would. */
#pragma once

/* Starts zeroed. Times are seconds on the monotonic clock. */
struct backlog {
    double arrival, interval; /* of the last frame, and since the one before it */
    double ends;              /* when to stop suspecting a burst */
};

/* Call as each frame arrives. `period` is what the header claims. Returns for how long to look out
 * for more input, which makes this frame stale; 0 if it is fresh. */
double backlog_step(struct backlog *backlog, double now, double period);
