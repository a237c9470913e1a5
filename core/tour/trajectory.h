/* The ground truth of a SLAM data set, as poses on the floor. Private to core/tour. */
#pragma once

#include "core/base/error.h"
#include "core/frame/pose.h"

enum trajectory_format {
    TRAJECTORY_TUM,   /* t x y z qx qy qz qw; z is up */
    TRAJECTORY_EUROC, /* t x y z qw qx qy qz ...; z is up */
    TRAJECTORY_KITTI, /* the 3x4 matrix [R | t] of each frame, by rows; y is down */
};

struct trajectory {
    struct waypoint *waypoints; /* to free() */
    int count;
};

/* After a failure too, the waypoints are the caller's. */
bool trajectory_read(struct trajectory *trajectory, const char *path, enum trajectory_format format,
                     struct error *error);

/* Interpolates to `time`: seconds, or for KITTI a frame's number. False in a gap or outside. */
bool trajectory_at(const struct trajectory *trajectory, double time, struct pose *pose);
