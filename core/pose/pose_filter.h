/* An extended Kalman filter on the robot's pose, with a second hypothesis for a kidnapped robot.
 *
 * A fix that the believed pose cannot explain starts or feeds the challenger. That takes over once
 * it has enough evidence, with no fix for the believed pose in between. */
#pragma once

#include "core/frame/pose.h"

struct hypothesis {
    bool exists;
    char map[MAX_MAP_NAME_BYTES + 1];
    struct uncertain_pose pose;
    double evidence; /* of the challenger; 1 is proof */
};

/* Starts zeroed, and so lost. */
struct pose_filter {
    struct hypothesis believed, challenger;
    double doubt; /* in the believed pose, since its last fix; at 1 it is given up */
    bool has_fixed;
    double fix_seconds;
};

struct pose_measurement {
    const char *map;
    struct uncertain_pose pose;
    /* The map's own error. Fixes of one place share it, so no number of them averages it out. */
    double position_sigma, heading_sigma;
    double evidence; /* that this is the place and not a look-alike; 1 is proof */
    double seconds;
};

/* A hypothesis whose position is then less sure than `limit` metres is given up. */
void pose_filter_move(struct pose_filter *filter, const struct uncertain_pose *motion,
                      double limit);

/* Whether the measurement passes a hypothesis's chi-squared gate. */
bool hypothesis_explains(const struct hypothesis *hypothesis,
                         const struct pose_measurement *measurement);

/* Returns by how much it corrected the believed pose, in the robot's frame. */
struct pose pose_filter_measure(struct pose_filter *filter,
                                const struct pose_measurement *measurement);

/* A frame without a fix, which speaks against the believed pose by `doubt`. */
void pose_filter_miss(struct pose_filter *filter, double doubt);

/* Gives up hypotheses in any other map, unless `map` or theirs has no name. */
void pose_filter_enter_map(struct pose_filter *filter, const char *map);

/* Adds the map's error to the filter's. */
void pose_filter_report(const struct pose_filter *filter, double position_sigma,
                        double heading_sigma, double seconds, struct location *location);
