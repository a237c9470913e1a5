/* As much of a ROS 2 node as a bridge needs, on plain Cyclone DDS. Any thread. */
#pragma once

#include "clients/ros2/node/domain.h"
#include "clients/ros2/node/graph.h"
#include "clients/ros2/node/types.h"

/* Keep-last, as in all the stock profiles of ROS 2. */
struct ros_qos {
    bool reliable, latched;
    int depth;
};

#define ROS_DEFAULT_QOS ((struct ros_qos){.reliable = true, .depth = 10})
#define ROS_LATCHED_QOS ((struct ros_qos){.reliable = true, .latched = true, .depth = 1})

struct ros_node {
    const struct ros_names *names;
    struct ros_domain domain;
    struct graph *graph;
};

/* `names` must outlive the node. */
bool ros_node_open(struct ros_node *node, const struct ros_names *names, struct error *error);
/* Deletes every reader and writer too. Accepts a zeroed node. */
void ros_node_close(struct ros_node *node);

bool ros_advertise(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *writer, struct error *error);
bool ros_subscribe(const struct ros_node *node, const struct ros_topic *topic,
                   const struct ros_type *type, struct ros_qos qos, dds_entity_t *reader,
                   struct error *error);
/* Deletes a reader or a writer, if there is one, and zeroes it. */
void ros_withdraw(const struct ros_node *node, dds_entity_t *endpoint);
