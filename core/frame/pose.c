#include "core/frame/pose.h"

#include <math.h>

double angle_wrap(double radians)
{
    return remainder(radians, 2 * M_PI);
}

struct pose pose_compose(struct pose a, struct pose b)
{
    const double cosine = cos(a.heading), sine = sin(a.heading);
    return (struct pose){a.x + cosine * b.x - sine * b.y, a.y + sine * b.x + cosine * b.y,
                         angle_wrap(a.heading + b.heading)};
}

struct pose pose_between(struct pose a, struct pose b)
{
    const double cosine = cos(a.heading), sine = sin(a.heading), x = b.x - a.x, y = b.y - a.y;
    return (struct pose){cosine * x + sine * y, cosine * y - sine * x,
                         angle_wrap(b.heading - a.heading)};
}

double pose_distance(struct pose a, struct pose b)
{
    return hypot(a.x - b.x, a.y - b.y);
}
