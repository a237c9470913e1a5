/* The ROS 2 messages of messages.idl. */
#pragma once

#include "clients/ros2/messages.h"
#include "core/base/clock.h"

#include <dds/dds.h>

/* The C struct of a message: ROS(std_msgs, String). */
#define ROS(package, name) package##_msg_dds__##name##_

struct ros_type {
    const dds_topic_descriptor_t *descriptor;
    const char *hash; /* ROS 2 Iron and later warn of every endpoint that announces none */
};

extern const struct ros_type ros_string, ros_classification, ros_diagnostic_array, ros_hint,
    ros_loop_closure, ros_image, ros_compressed_image, ros_odometry, ros_pose_stamped,
    ros_pose_with_covariance, ros_transforms, ros_clock_message, ros_marker_array, ros_graph;

static inline int64_t ros_time_nanoseconds(ROS(builtin_interfaces, Time) time)
{
    return time.sec * NANOSECONDS_PER_SECOND + time.nanosec;
}

ROS(builtin_interfaces, Time) ros_time(int64_t nanoseconds);
