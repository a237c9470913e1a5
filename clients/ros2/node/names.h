/* The names of a ROS 2 node and of its topics: namespaces and remapping. */
#pragma once

#include "core/base/error.h"

enum { MAX_ROS_NAME_BYTES = 256, MAX_REMAPS = 64 };

struct ros_names {
    char node[MAX_ROS_NAME_BYTES];
    char namespace[MAX_ROS_NAME_BYTES]; /* "" for the root, else "/a/b" */
    struct ros_remap {
        char from[MAX_ROS_NAME_BYTES], to[MAX_ROS_NAME_BYTES];
    } remaps[MAX_REMAPS];
    int remap_count;
};

bool ros_names_set_node(struct ros_names *names, const char *node, struct error *error);
bool ros_names_set_namespace(struct ros_names *names, const char *namespace, struct error *error);
bool ros_names_add_remap(struct ros_names *names, const char *from, const char *to,
                         struct error *error);

/* The first rule that applies to the topic `name`, or NULL. */
const struct ros_remap *ros_names_find_remap(const struct ros_names *names, const char *name);

struct ros_topic {
    char name[MAX_ROS_NAME_BYTES];         /* "/robot/image" */
    char dds_name[MAX_ROS_NAME_BYTES + 2]; /* "rt/robot/image" */
};

/* Remaps `name`, then puts "a" under the namespace and "~/a" under the node. */
bool ros_names_resolve(const struct ros_names *names, const char *name, struct ros_topic *topic,
                       struct error *error);
