/* Planar poses, SE(2): metres, and radians anticlockwise from the x axis. */
#pragma once

#include "core/base/limits.h"

#include <stdbool.h>

struct pose {
    double x, y, heading;
};

/* A Gaussian belief about a pose. */
struct uncertain_pose {
    struct pose mean;
    double covariance[3][3]; /* of x, y and heading */
};

/* Where roomd believes the robot to be: the fields of a `pose` message. */
struct location {
    bool located;                     /* if not, the robot is lost and only `fix_age` is set */
    char map[MAX_MAP_NAME_BYTES + 1]; /* empty for a map with no name */
    struct uncertain_pose pose;
    double fix_age; /* seconds since the camera last confirmed a pose; NAN if it never has */
};

/* The same angle, from -pi to pi. */
double angle_wrap(double radians);

/* a ⊕ b: the pose reached from `a` by the motion `b`, which is in a's own frame. */
struct pose pose_compose(struct pose a, struct pose b);

/* ⊖a ⊕ b: the pose `b` as seen from `a`. */
struct pose pose_between(struct pose a, struct pose b);

/* Metres, whatever the headings. */
double pose_distance(struct pose a, struct pose b);

/* With independent errors: `metres` along each axis, and `radians` of heading. */
struct uncertain_pose uncertain_around(struct pose mean, double metres, double radians);

/* a ⊕ b for independent beliefs, to first order. */
struct uncertain_pose uncertain_compose(const struct uncertain_pose *a,
                                        const struct uncertain_pose *b);

/* ⊖a: the origin, as seen from the pose. */
struct uncertain_pose uncertain_invert(const struct uncertain_pose *pose);

/* The standard deviation of the position, along the direction where it is largest. */
double uncertain_spread(const struct uncertain_pose *pose);

/* Whether two names can mean one map: they are equal, or one map has no name. */
bool map_names_allow(const char *a, const char *b);
