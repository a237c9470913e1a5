/* As much of ROS 2 as a bridge needs, on plain Cyclone DDS: its domain, names, types and QoS. */
#pragma once

#include "clients/ros2/messages.h"
#include "core/base/clock.h"
#include "core/base/error.h"

#include <dds/dds.h>

/* The C struct of a message: ROS(std_msgs, String). */
#define ROS(package, name) package##_msg_dds__##name##_

enum { MAX_ROS_NAME_BYTES = 256 };

struct ros_type {
    const dds_topic_descriptor_t *descriptor;
    const char *hash; /* ROS 2 Iron and later warn of every endpoint that announces none */
};

extern const struct ros_type ros_string, ros_classification, ros_diagnostic_array, ros_hint,
    ros_image, ros_compressed_image, ros_odometry, ros_pose_stamped, ros_pose_with_covariance;

/* Keep-last, as in all the stock profiles of ROS 2. */
struct ros_qos {
    bool reliable, latched;
    int depth;
};

#define ROS_DEFAULT_QOS ((struct ros_qos){.reliable = true, .depth = 10})
#define ROS_LATCHED_QOS ((struct ros_qos){.reliable = true, .latched = true, .depth = 1})

struct ros_node {
    dds_entity_t domain, participant;
    char namespace[MAX_ROS_NAME_BYTES]; /* "" for the root, else "/a/b" */
};

/* Joins the domain that the environment names. */
bool ros_node_open(struct ros_node *node, const char *namespace, struct error *error);
/* Deletes every reader and writer too. Accepts a zeroed node. */
void ros_node_close(struct ros_node *node);

struct ros_topic {
    char name[MAX_ROS_NAME_BYTES];         /* "/robot/image" */
    char dds_name[MAX_ROS_NAME_BYTES + 2]; /* "rt/robot/image" */
};

/* A name that does not start with a slash is put under the node's namespace. */
bool ros_topic_resolve(const struct ros_node *node, const char *name, struct ros_topic *topic,
                       struct error *error);

bool ros_advertise(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *writer, struct error *error);
bool ros_subscribe(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *reader, struct error *error);

/* Whether a Cyclone DDS call succeeded. `doing` goes after "cannot". */
bool ros_check(dds_return_t result, const char *doing, struct error *error);

static inline int64_t ros_time_nanoseconds(ROS(builtin_interfaces, Time) time)
{
    return time.sec * NANOSECONDS_PER_SECOND + time.nanosec;
}

ROS(builtin_interfaces, Time) ros_time(int64_t nanoseconds);
