/* Replaying a recording at the speed at which it was made. */
#pragma once

#include "daemon/sources/kind.h"

/* Starts zeroed. */
struct pacer {
    /* A pipe may carry a live camera, which must never be held back, or a file, which must. */
    bool is_pipe;
    double previous;      /* the last frame's seconds */
    double due, released; /* when it was due and when it went, on the monotonic clock */
    double awaited;       /* seconds of video that had to be waited for */
    enum origin origin;
};

/* Waits for the frame's turn, unless the replay is fast, and stamps it. */
enum source_result pacer_release(struct pacer *pacer, struct source *source, struct frame *frame);
