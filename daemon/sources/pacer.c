#include "daemon/sources/pacer.h"

#include "core/base/clock.h"

enum source_result pacer_release(struct pacer *pacer, struct source *source, struct frame *frame)
{
    if (!source->settings.fast) {
        /* Nobody wants to sit through a break in a recording. */
        const double gap = frame_is_cut(&pacer->previous, frame)
                               ? 1 / source->settings.fps
                               : frame->seconds - pacer->previous.seconds;
        const double now = clock_seconds(CLOCK_MONOTONIC);
        /* Time that was lost is not made up for in a burst. */
        pacer->due = !pacer->due || now > pacer->due + 2 * gap ? now : pacer->due + gap;
        pacer->previous = *frame;
        if (!source_wait(source, -1, pacer->due - now))
            return SOURCE_ENDED;
    }
    source_stamp_frame(frame, 0);
    return SOURCE_FRAME;
}
