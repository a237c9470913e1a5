/* The robot's recent readings of one kind, odometry or poses, in order of time. */
#pragma once

#include "core/frame/pose.h"

#include <stdint.h>

enum { TRAIL_CAPACITY = 4096 };

struct trail_point {
    int64_t stamp;
    struct uncertain_pose pose;
    uint32_t epoch; /* poses compare only within one */
    bool usable;
    /* Set by trail_add(). */
    bool continues;  /* the way from the point before may be interpolated */
    double interval; /* seconds since the reading before; 0 for the first of an epoch */
    double travel;   /* metres plus radians, summed along the trail */
};

/* Starts zeroed. A standing robot's readings share two points, so the trail reaches back by travel
 * and not by time: 20 m at the least. */
struct trail {
    struct trail_point points[TRAIL_CAPACITY]; /* a ring */
    uint64_t first, end;
};

/* A stamp that goes back replaces the points after it. */
void trail_add(struct trail *trail, struct trail_point point);
void trail_clear(struct trail *trail);

/* NULL if it is empty. */
const struct trail_point *trail_oldest(const struct trail *trail);
const struct trail_point *trail_newest(const struct trail *trail);
/* The last point at or before `stamp`, or NULL. */
const struct trail_point *trail_before(const struct trail *trail, int64_t stamp);

/* Whether a reading still holds at `stamp`, or the next is overdue. */
bool trail_point_holds(const struct trail_point *point, int64_t stamp);

/* The reading at `stamp`: interpolated, or past the newest by constant velocity until the next is
 * overdue. A robot that has stood since `standing_since` is where it was then. */
bool trail_find(const struct trail *trail, int64_t stamp, int64_t standing_since,
                struct trail_point *found);
