/* Replaying a recording at the speed at which it was made. */
#pragma once

#include "daemon/sources/kind.h"

/* Starts zeroed. */
struct pacer {
    struct frame previous;
    double due; /* when that was, on the monotonic clock; 0 before the first frame */
};

/* Waits for the frame's turn, unless the replay is fast, and stamps it. */
enum source_result pacer_release(struct pacer *pacer, struct source *source, struct frame *frame);
