/* Between the poses of ROS, which are in space, and roomd's, which are on the floor. */
#pragma once

#include "clients/ros2/node/types.h"
#include "core/frame/pose.h"
#include "wire/fields.h"

/* The heading is the yaw. It is NAN for a quaternion near zero, which is no rotation. */
struct pose pose_from_ros(const ROS(geometry_msgs, Pose) * pose);
void covariance_from_ros(const double ros[36], double covariance[3][3]);

ROS(geometry_msgs, PoseWithCovariance) pose_to_ros(const struct uncertain_pose *pose);

/* False if `object` is null, or says that the robot is lost. */
bool pose_from_json(const json_t *object, struct uncertain_pose *pose);

/* tf2 ignores the slash that ROS 1 put before a frame's name. */
static inline const char *frame_name(const char *frame_id)
{
    return frame_id + (*frame_id == '/');
}
