#include "core/frame/frame.h"

#define CUT_SECONDS 10.0

bool frame_is_cut(const struct frame *previous, const struct frame *frame)
{
    const double gap = frame->seconds - previous->seconds;
    return frame->follows_cut || !(gap >= 0 && gap < CUT_SECONDS);
}

bool frame_odometry_between(const struct frame *earlier, const struct frame *later,
                            struct pose *motion)
{
    if (!earlier->has_odometry || !later->has_odometry ||
        earlier->odometry_epoch != later->odometry_epoch)
        return false;
    *motion = pose_between(earlier->odometry, later->odometry);
    return true;
}
