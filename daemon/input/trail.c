#include "daemon/input/trail.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stddef.h>

#define MIN_STEP 0.005 /* metres plus radians */
/* AMCL reports only every 0.25 m or 0.2 rad, however long that takes. */
#define MAX_GAP_SECONDS 5.0
#define MAX_GAP_STEP 2.0
#define MAX_EXTRAPOLATION_SECONDS 0.5

static const struct trail_point *point_at(const struct trail *trail, uint64_t index)
{
    return index >= trail->first && index < trail->end ? &trail->points[index % TRAIL_CAPACITY]
                                                       : NULL;
}

static double seconds_between(int64_t earlier, int64_t later)
{
    return (double)(later - earlier) / NANOSECONDS_PER_SECOND;
}

static double step_between(const struct trail_point *a, const struct trail_point *b)
{
    return pose_distance(a->pose.mean, b->pose.mean) +
           fabs(angle_wrap(b->pose.mean.heading - a->pose.mean.heading));
}

const struct trail_point *trail_oldest(const struct trail *trail)
{
    return point_at(trail, trail->first);
}

const struct trail_point *trail_newest(const struct trail *trail)
{
    return point_at(trail, trail->end - 1);
}

void trail_clear(struct trail *trail)
{
    trail->first = trail->end;
}

/* The index of the first point after `stamp`, by bisection. */
static uint64_t index_after(const struct trail *trail, int64_t stamp)
{
    uint64_t low = trail->first, high = trail->end;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (trail->points[middle % TRAIL_CAPACITY].stamp <= stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void trail_add(struct trail *trail, struct trail_point point)
{
    trail->end = index_after(trail, point.stamp);
    const struct trail_point *last = trail_newest(trail), *second = point_at(trail, trail->end - 2);
    if (last && last->epoch == point.epoch) {
        point.interval = seconds_between(last->stamp, point.stamp);
        point.continues = point.usable && last->usable && point.interval <= MAX_GAP_SECONDS &&
                          step_between(last, &point) <= MAX_GAP_STEP;
        if (second && point.continues && last->continues && step_between(second, last) < MIN_STEP &&
            step_between(second, &point) < MIN_STEP) {
            trail->end--;
            last = second;
        }
        point.travel = last->travel + step_between(last, &point);
    }
    trail->points[trail->end++ % TRAIL_CAPACITY] = point;
    trail->first += trail->end - trail->first > TRAIL_CAPACITY;
}

const struct trail_point *trail_before(const struct trail *trail, int64_t stamp)
{
    return point_at(trail, index_after(trail, stamp) - 1);
}

static bool interpolate(const struct trail *trail, int64_t stamp, struct trail_point *found)
{
    uint64_t index = index_after(trail, stamp);
    const struct trail_point *before = point_at(trail, index - 1), *after = point_at(trail, index);
    if (!before)
        return false;
    *found = *before;
    if (before->stamp == stamp)
        return before->usable;
    if (!after || !after->continues)
        return false;
    double share = (double)(stamp - before->stamp) / (double)(after->stamp - before->stamp);
    struct pose from = before->pose.mean, to = after->pose.mean;
    found->pose.mean =
        (struct pose){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y),
                      angle_wrap(from.heading + share * angle_wrap(to.heading - from.heading))};
    found->travel += share * (after->travel - before->travel);
    return true;
}

bool trail_point_holds(const struct trail_point *point, int64_t stamp)
{
    return stamp <= point->stamp ||
           seconds_between(point->stamp, stamp) <=
               CLAMP(2 * point->interval, MAX_EXTRAPOLATION_SECONDS, MAX_GAP_SECONDS);
}

bool trail_find(const struct trail *trail, int64_t stamp, int64_t standing_since,
                struct trail_point *found)
{
    if (interpolate(trail, stamp, found))
        return true;
    const struct trail_point *before = trail_before(trail, stamp);
    bool standing = standing_since < stamp;
    /* A robot that has stood ever since was already where its first reading finds it. */
    const struct trail_point *last = before || !standing ? before : trail_oldest(trail);
    if (!last || !last->usable)
        return false;
    *found = *last;
    bool is_current = before == trail_newest(trail) && trail_point_holds(last, stamp);
    if (!is_current || (standing && last->stamp < standing_since))
        return standing && trail_point_holds(last, standing_since);
    /* p(t + d) = p(t) ⊕ (⊖p(t - d) ⊕ p(t)), which follows an arc and magnifies no noise. */
    int64_t ahead =
        MIN(stamp - last->stamp, (int64_t)(MAX_EXTRAPOLATION_SECONDS * NANOSECONDS_PER_SECOND));
    struct trail_point earlier;
    if (interpolate(trail, last->stamp - ahead, &earlier) && earlier.epoch == last->epoch) {
        found->pose.mean =
            pose_compose(last->pose.mean, pose_between(earlier.pose.mean, last->pose.mean));
        found->travel += last->travel - earlier.travel;
    }
    return true;
}
