#include "daemon/input/robot.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/frame/odometry.h"

#include <math.h>
#include <string.h>

/* The standard deviations beyond which a pose is not learnt from. */
#define MAX_METRES 0.5
#define MAX_RADIANS 0.3
/* Odometry carries a pose this far, in metres plus radians, and errs by this share of the way. */
#define MAX_CARRY 3.0
#define DRIFT 0.05
/* Poses in the old map may still be on their way this long after a new one is named. */
#define MAP_CHANGE_NANOSECONDS (5 * NANOSECONDS_PER_SECOND)

void robot_init(struct robot *robot, uint32_t first_epoch)
{
    robot->odometry_epoch = first_epoch;
    robot->standing_since = robot->last_seen = robot->map_since = INT64_MIN;
}

static bool has_jumped(const struct trail *trail, const struct reading *reading)
{
    const struct trail_point *last = trail_newest(trail);
    return last &&
           (reading->stamp < last->stamp ||
            odometry_has_reset(last->pose.mean, reading->pose.mean,
                               (double)(reading->stamp - last->stamp) / NANOSECONDS_PER_SECOND));
}

/* A driver that restarts is silent for long enough to have driven anywhere. */
static void add_odometry(struct robot *robot, const struct reading *reading)
{
    const struct trail_point *last = trail_newest(&robot->odometry);
    if (!last)
        robot->odometry_since = MIN(reading->stamp, robot->standing_since);
    else if (has_jumped(&robot->odometry, reading) ||
             (!trail_point_holds(last, reading->stamp) &&
              odometry_has_reset(last->pose.mean, reading->pose.mean, 0)))
        robot->odometry_epoch++;
    trail_add(&robot->odometry, (struct trail_point){.stamp = reading->stamp,
                                                     .pose = reading->pose,
                                                     .epoch = robot->odometry_epoch,
                                                     .usable = true});
}

static bool add_pose(struct robot *robot, const struct reading *reading)
{
    const double(*c)[3] = reading->pose.covariance;
    double largest = (c[0][0] + c[1][1]) / 2 + hypot((c[0][0] - c[1][1]) / 2, c[0][1]);
    struct trail_point point = {
        .stamp = reading->stamp,
        .pose = reading->pose,
        .epoch = robot->pose_epoch += has_jumped(&robot->poses, reading),
        .usable = largest <= MAX_METRES * MAX_METRES && c[2][2] <= MAX_RADIANS * MAX_RADIANS,
    };
    point.pose.mean.heading = angle_wrap(point.pose.mean.heading);
    if (point.stamp < robot->map_since && point.stamp > robot->map_since - MAP_CHANGE_NANOSECONDS)
        return point.usable;
    /* A latched topic gives a new subscriber the present belief, under the stamp of long ago. */
    if (!robot->poses.end && robot->standing_since < robot->last_seen)
        point.stamp = MAX(point.stamp, robot->standing_since);
    trail_add(&robot->poses, point);
    return point.usable;
}

static void name_map(struct robot *robot, const struct reading *reading)
{
    if (strcmp(robot->map, reading->map) != 0) {
        trail_clear(&robot->poses);
        robot->map_since = robot->has_map ? reading->stamp : INT64_MIN;
    }
    memcpy(robot->map, reading->map, sizeof robot->map);
    robot->has_map = true;
}

bool robot_add(struct robot *robot, const struct reading *reading)
{
    if (reading->kind == READING_POSE)
        return add_pose(robot, reading);
    if (reading->kind == READING_ODOMETRY)
        add_odometry(robot, reading);
    else
        name_map(robot, reading);
    return true;
}

void robot_see(struct robot *robot, const struct image *image, int64_t stamp)
{
    struct thumbnail view;
    thumbnail_take(&view, image);
    if (robot->last_seen == INT64_MIN) {
        robot->view = view;
    } else if (stamp < robot->last_seen || !thumbnails_match(&robot->view, &view)) {
        robot->view = view;
        robot->standing_since = stamp;
    }
    robot->last_seen = stamp;
}

static bool find_odometry(const struct robot *robot, int64_t stamp, struct trail_point *found)
{
    return trail_find(&robot->odometry, stamp, robot->standing_since, found);
}

/* The odometry of when the localiser gave a pose, which may be before any odometry came. */
static bool find_anchor(const struct robot *robot, const struct trail_point *pose,
                        struct trail_point *anchor)
{
    const struct trail_point *oldest = trail_oldest(&robot->odometry);
    if (robot->odometry.first || pose->stamp >= oldest->stamp)
        return trail_before(&robot->odometry, pose->stamp) &&
               find_odometry(robot, pose->stamp, anchor);
    *anchor = *oldest;
    return trail_point_holds(pose, robot->odometry_since);
}

/* pose(t) = pose(s) ⊕ (⊖odometry(s) ⊕ odometry(t)), as ROS composes map, odom and base_link. */
static bool carry_pose(const struct robot *robot, int64_t stamp, const struct trail_point *odometry,
                       struct trail_point *found)
{
    const struct trail_point *last = trail_before(&robot->poses, stamp);
    struct trail_point anchor;
    if (!last || !last->usable || !find_anchor(robot, last, &anchor) ||
        anchor.epoch != odometry->epoch || odometry->travel - anchor.travel > MAX_CARRY)
        return false;
    *found = *last;
    found->pose.mean =
        pose_compose(last->pose.mean, pose_between(anchor.pose.mean, odometry->pose.mean));
    for (int axis = 0; axis < 3; axis++)
        if (found->pose.covariance[axis][axis] > 0)
            found->pose.covariance[axis][axis] +=
                pow(DRIFT * (odometry->travel - anchor.travel), 2);
    return true;
}

void robot_describe(const struct robot *robot, struct frame *frame)
{
    struct trail_point odometry, pose;
    bool has_odometry = find_odometry(robot, frame->stamp, &odometry);
    if (has_odometry) {
        frame->has_odometry = true;
        frame->odometry = odometry.pose.mean;
        frame->odometry_epoch = odometry.epoch;
    }
    if (robot->has_map && !*frame->map)
        memcpy(frame->map, robot->map, sizeof frame->map);
    if (robot->has_map && strcmp(frame->map, robot->map) != 0)
        return;
    if ((has_odometry && carry_pose(robot, frame->stamp, &odometry, &pose)) ||
        trail_find(&robot->poses, frame->stamp, robot->standing_since, &pose)) {
        frame->has_pose = true;
        frame->pose = pose.pose.mean;
        memcpy(frame->pose_covariance, pose.pose.covariance, sizeof frame->pose_covariance);
    }
}
