#include "core/frame/odometry.h"

#include <math.h>

/* Above any indoor robot, yet tight: a false reset costs one step, a missed one a wrong pose. */
#define TOP_METRES_PER_SECOND 4.0
#define TOP_RADIANS_PER_SECOND (2 * M_PI)
/* Readings are stamped late and in bursts. */
#define JITTER_SECONDS 0.125

static bool is_origin(struct pose pose)
{
    return pose.x == 0 && pose.y == 0 && pose.heading == 0;
}

bool odometry_has_reset(struct pose before, struct pose after, double seconds)
{
    const double longest = fabs(seconds) + JITTER_SECONDS;
    return (is_origin(after) && !is_origin(before)) ||
           pose_distance(before, after) > TOP_METRES_PER_SECOND * longest ||
           fabs(angle_wrap(after.heading - before.heading)) > TOP_RADIANS_PER_SECOND * longest;
}
