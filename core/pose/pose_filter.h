/* An extended Kalman filter on the robot's pose, with a second hypothesis for a kidnapped robot.
 *
 * A fix that the believed pose cannot explain starts or feeds the challenger. It also casts doubt
 * on the believed pose; once that is given up, a proven challenger takes over. */
#pragma once

#include "core/frame/pose.h"

/* Standard deviations. Fixes of one place share this error, so no number of them averages it out.
 */
struct map_error {
    double metres, radians;
};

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
    /* The pose after the last fix, with the map's error as its covariance. */
    struct uncertain_pose anchor;
};

struct pose_measurement {
    const char *map;
    struct uncertain_pose pose;
    struct map_error map_error;
    double evidence;  /* that this is the place and not a look-alike; 1 is proof */
    bool is_repeated; /* from where the last was taken, so that its evidence is not new */
};

/* A hypothesis whose position is then less sure than `limit` metres is given up. */
void pose_filter_move(struct pose_filter *filter, const struct uncertain_pose *motion,
                      double limit);

/* `measurement` is NULL for a frame without a fix. `doubt` counts unless it confirms the believed
 * pose. Returns by how much that pose was corrected, in the robot's frame. */
struct pose pose_filter_measure(struct pose_filter *filter,
                                const struct pose_measurement *measurement, double doubt,
                                double seconds);

/* Gives up hypotheses in any other map, unless `map` or theirs has no name. */
void pose_filter_enter_map(struct pose_filter *filter, const char *map);

/* Adds the map's error to the filter's. */
void pose_filter_report(const struct pose_filter *filter, double seconds,
                        struct location *location);
