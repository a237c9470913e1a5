#include "clients/ros2/location.h"

#include "clients/ros2/geometry.h"
#include "core/base/numbers.h"
#include "wire/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AMCL draws its particles from the seed's covariance, so that must cover the map's own error. */
#define MIN_SEED_METRES 0.25
#define MIN_SEED_RADIANS 0.1
#define MAX_LOCALISER_AGE (2 * NANOSECONDS_PER_SECOND)

static bool advertise_pose(struct location_topics *topics, struct error *error)
{
    return ros_advertise(topics->node, "roomd/pose", &ros_pose_with_covariance, ROS_LATCHED_QOS,
                         &topics->pose, error);
}

bool location_topics_open(struct location_topics *topics, const struct ros_node *node,
                          const char *map_frame, struct seeding *seeding, struct error *error)
{
    *topics = (struct location_topics){.node = node, .map_frame = map_frame, .seeding = seeding};
    return advertise_pose(topics, error) &&
           ros_advertise(node, "roomd/map", &ros_string, ROS_LATCHED_QOS, &topics->map, error) &&
           (!seeding || ros_advertise(node, "initialpose", &ros_pose_with_covariance,
                                      ROS_DEFAULT_QOS, &topics->seed, error));
}

static void write_pose(const struct location_topics *topics, dds_entity_t writer, int64_t stamp,
                       const struct uncertain_pose *pose)
{
    dds_write(writer, &(ROS(geometry_msgs, PoseWithCovarianceStamped)){
                          {ros_time(stamp), (char *)topics->map_frame}, pose_to_ros(pose)});
}

static void write_seed(struct location_topics *topics, int64_t stamp, struct uncertain_pose pose)
{
    for (int axis = 0; axis < 3; axis++)
        pose.covariance[axis][axis] =
            MAX(pose.covariance[axis][axis], pow(axis < 2 ? MIN_SEED_METRES : MIN_SEED_RADIANS, 2));
    write_pose(topics, topics->seed, stamp, &pose);
    topics->seeds++;
    log_format(LOG_NOTICE, "seeded the localiser at %.2f, %.2f, heading %.2f", pose.mean.x,
               pose.mean.y, pose.mean.heading);
}

/* A localiser that publishes, but not what can be compared, may well be right. */
static void consider_seeding(struct location_topics *topics, int64_t stamp,
                             const struct location *location, const struct robot_view *robot)
{
    *topics->problem.message = '\0';
    if (*location->map && strcmp(location->map, robot->map) != 0)
        fail(&topics->problem, "no seeding: roomd is in the map '%s', but --map is '%s'",
             location->map, robot->map);
    else if (robot->kind == POSE_IN_ODOMETRY)
        fail(&topics->problem, "no seeding: --pose is in the frame '%s', not '%s'", robot->frame_id,
             topics->map_frame);
    else if (robot->base_is_missing)
        fail(&topics->problem, "no seeding: no transform on /tf names the frame of --base-frame");
    bool stale = robot->kind == POSE_IN_MAP && !robot->latched &&
                 llabs(stamp - robot->stamp) > MAX_LOCALISER_AGE;
    if (*topics->problem.message || stale ||
        dds_get_matched_subscriptions(topics->seed, NULL, 0) <= 0)
        return;
    if (seeding_step(topics->seeding, (double)stamp / NANOSECONDS_PER_SECOND, location,
                     robot->kind == POSE_IN_MAP ? &robot->pose.mean : NULL))
        write_seed(topics, stamp, location->pose);
}

void location_topics_publish(struct location_topics *topics, const struct feed_view *daemon,
                             const struct feed_message *message, const struct robot_view *robot)
{
    struct location location = {.fix_age = field_number(message->fields, "fix_age")};
    location.located = pose_from_json(message->fields, &location.pose);
    if (!location.located)
        return;
    snprintf(location.map, sizeof location.map, "%s", field_text(message->fields, "map"));
    int64_t stamp = field_stamp(message->fields, "stamp");
    if (!topics->expires || strcmp(location.map, topics->map_name) != 0) {
        memcpy(topics->map_name, location.map, sizeof topics->map_name);
        dds_write(topics->map, &(ROS(std_msgs, String)){topics->map_name});
    }
    write_pose(topics, topics->pose, stamp, &location.pose);
    topics->expires =
        message->captured + frame_lifetime(field_number(daemon->status, "target_fps"));
    if (topics->seeding)
        consider_seeding(topics, stamp, &location, robot);
}

/* DDS forgets a latched sample only with its writer. A lifespan would hide every pose from a
 * machine whose clock is ahead. */
void location_topics_expire(struct location_topics *topics)
{
    if (!topics->expires || clock_seconds(CLOCK_MONOTONIC) < topics->expires)
        return;
    topics->expires = 0;
    ros_withdraw(topics->node, &topics->pose);
    advertise_pose(topics, &topics->problem);
}
