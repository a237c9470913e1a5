/* What makes a DDS participant a ROS 2 node: a latched sample on ros_discovery_info, with the
 * node's name and its readers and writers. Any thread. */
#pragma once

#include "clients/ros2/node/names.h"

#include <dds/dds.h>

#define GRAPH_TOPIC "ros_discovery_info"

struct graph;

/* `writer` is on GRAPH_TOPIC. `names` must outlive the graph. */
struct graph *graph_new(dds_entity_t writer, const struct ros_names *names, struct error *error);
void graph_free(struct graph *graph);

void graph_add(struct graph *graph, dds_entity_t endpoint, bool is_writer);
void graph_remove(struct graph *graph, dds_entity_t endpoint);
