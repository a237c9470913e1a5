#include "clients/ros2/poses/trail.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 2048 };
/* Faster sources are thinned, so that the trail always reaches 10 s back. */
#define MIN_SPACING (NANOSECONDS_PER_SECOND / 200)

/* AMCL reports only every 0.25 m or 0.2 rad, however long that takes. */
#define MAX_GAP (5 * NANOSECONDS_PER_SECOND)
#define MAX_GAP_METRES 1.0
#define MAX_GAP_RADIANS 1.0
#define MAX_METRES_PER_SECOND 5.0

struct trail {
    struct pose poses[CAPACITY]; /* a ring in order of time */
    uint64_t added;
    int count;
    uint64_t stretch;
};

struct trail *trail_new(uint64_t first_stretch, struct error *error)
{
    struct trail *trail = allocate(1, sizeof *trail, error);
    if (trail)
        trail->stretch = first_stretch;
    return trail;
}

void trail_free(struct trail *trail)
{
    free(trail);
}

/* 0 is the newest. */
static const struct pose *recent(const struct trail *trail, int age)
{
    return &trail->poses[(trail->added - 1 - age) % CAPACITY];
}

static double dot(const double *a, const double *b, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

static double metres_between(const struct pose *a, const struct pose *b)
{
    double step[3];
    for (int i = 0; i < 3; i++)
        step[i] = b->position[i] - a->position[i];
    return sqrt(dot(step, step, 3));
}

static void normalise(double quaternion[4])
{
    double length = sqrt(dot(quaternion, quaternion, 4));
    for (int i = 0; i < 4; i++)
        quaternion[i] /= length;
}

static bool is_usable(const struct pose *pose)
{
    double turn = dot(pose->orientation, pose->orientation, 4);
    return isfinite(turn + dot(pose->position, pose->position, 3)) && turn > 0.25;
}

static bool continues(const struct pose *last, const struct pose *next)
{
    double seconds = (double)(next->stamp - last->stamp) / NANOSECONDS_PER_SECOND;
    return seconds >= 0 && !strcmp(last->frame_id, next->frame_id) &&
           metres_between(last, next) <= MAX_GAP_METRES + MAX_METRES_PER_SECOND * seconds;
}

bool trail_add(struct trail *trail, const struct pose *pose, struct error *error)
{
    if (!is_usable(pose))
        return fail(error, "a pose is not finite, or its quaternion is near zero");
    if (trail->count && !continues(recent(trail, 0), pose))
        trail_cut(trail);
    if (trail->count && pose->stamp < recent(trail, 0)->stamp)
        trail->count = 0;

    bool crowded = trail->count >= 2 && recent(trail, 1)->stretch == trail->stretch &&
                   recent(trail, 0)->stamp - recent(trail, 1)->stamp < MIN_SPACING;
    if (!crowded) {
        trail->added++;
        trail->count = MIN(trail->count + 1, CAPACITY);
    }
    struct pose *newest = &trail->poses[(trail->added - 1) % CAPACITY];
    *newest = *pose;
    newest->stretch = trail->stretch;
    normalise(newest->orientation);
    return true;
}

void trail_cut(struct trail *trail)
{
    trail->stretch++;
}

uint64_t trail_stretch(const struct trail *trail)
{
    return trail->stretch;
}

/* Within MAX_GAP_RADIANS, blending quaternions stays within 0.005 rad of the true arc. */
static bool interpolate(const struct pose *before, const struct pose *after, int64_t stamp,
                        struct pose *pose)
{
    double alignment = dot(before->orientation, after->orientation, 4);
    if (before->stretch != after->stretch || after->stamp - before->stamp > MAX_GAP ||
        metres_between(before, after) > MAX_GAP_METRES ||
        fabs(alignment) < cos(MAX_GAP_RADIANS / 2))
        return false;
    double share = (double)(stamp - before->stamp) / (double)(after->stamp - before->stamp);
    *pose = share < 0.5 ? *before : *after;
    pose->stamp = stamp;
    for (int i = 0; i < 3; i++)
        pose->position[i] = (1 - share) * before->position[i] + share * after->position[i];
    for (int i = 0; i < 4; i++) /* q and -q are one rotation */
        pose->orientation[i] = (1 - share) * before->orientation[i] +
                               copysign(share, alignment) * after->orientation[i];
    normalise(pose->orientation);
    return true;
}

enum trail_answer trail_find(const struct trail *trail, int64_t stamp, struct pose *pose)
{
    if (!trail->count || recent(trail, 0)->stamp < stamp)
        return TRAIL_NOT_YET;
    for (int age = 0; age < trail->count; age++) {
        const struct pose *before = recent(trail, age);
        if (before->stamp == stamp) {
            *pose = *before;
            return TRAIL_FOUND;
        }
        if (before->stamp < stamp)
            return interpolate(before, recent(trail, age - 1), stamp, pose) ? TRAIL_FOUND
                                                                            : TRAIL_NEVER;
    }
    return TRAIL_NEVER;
}
