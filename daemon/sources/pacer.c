#include "daemon/sources/pacer.h"

#include "core/base/clock.h"

#include <math.h>

/* A longer gap in a recording is a break, which nobody wants to sit through. */
#define LONGEST_GAP_SECONDS 10.0
/* A pipe may get this far ahead, at double speed. That clears a camera's backlog from start-up,
 * and a file then settles to its own speed. */
#define PIPE_LEAD_SECONDS 1.0
/* A camera keeps its reader waiting for most frames, and a file for hardly any. */
#define CAMERA_PROOF_SECONDS 1.0

static void judge_origin(struct pacer *pacer, double gap, double earliest, double now)
{
    if (now > earliest)
        pacer->awaited += gap;
    if (pacer->awaited >= CAMERA_PROOF_SECONDS)
        pacer->origin = ORIGIN_CAMERA;
    else if (pacer->due - PIPE_LEAD_SECONDS > earliest)
        pacer->origin = ORIGIN_RECORDING;
}

static double release_time(struct pacer *pacer, double gap, double now)
{
    double earliest = pacer->released + gap / 2;
    pacer->due += gap;
    /* Time that was lost is not made up for in a burst. A pipe that was waited for is live. */
    if (now > (pacer->is_pipe ? earliest : pacer->due + gap))
        pacer->due = now;
    if (pacer->is_pipe && pacer->origin == ORIGIN_UNKNOWN)
        judge_origin(pacer, gap, earliest, now);
    return fmax(earliest, pacer->due - (pacer->is_pipe ? PIPE_LEAD_SECONDS : 0));
}

enum source_result pacer_release(struct pacer *pacer, struct source *source, struct frame *frame)
{
    if (!source->settings.fast) {
        double period = 1 / source->settings.fps, gap = frame->seconds - pacer->previous;
        if (frame->follows_cut || gap < 0 || gap > LONGEST_GAP_SECONDS + period)
            gap = period;
        double now = clock_seconds(CLOCK_MONOTONIC);
        if (pacer->released)
            pacer->released = fmax(now, release_time(pacer, gap, now));
        else
            pacer->released = pacer->due = now;
        pacer->previous = frame->seconds;
        if (!source_wait(source, -1, pacer->released - now))
            return SOURCE_ENDED;
    }
    source->origin = pacer->origin;
    source_stamp_frame(frame, 0);
    return SOURCE_FRAME;
}
