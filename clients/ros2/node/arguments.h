/* The part of a command line that every ROS 2 node takes: --ros-args ... [--]. */
#pragma once

#include "clients/ros2/node/parameters.h"

enum { MAX_ROS_ARGUMENTS = 256 };

struct ros_arguments {
    struct ros_argument {
        enum { ROS_REMAP, ROS_PARAMETER, ROS_PARAMETER_FILE, ROS_UNUSED } kind;
        const char *value;
    } items[MAX_ROS_ARGUMENTS];
    int count;
};

/* Moves them out of `argv`, which keeps the program's own options. */
bool ros_arguments_take(struct ros_arguments *arguments, int *argc, char **argv,
                        struct error *error);

/* `names` comes with the defaults. As in rcl, the first remapping of a name wins, and the last
 * value of a parameter. */
bool ros_arguments_apply(const struct ros_arguments *arguments, struct ros_names *names,
                         json_t *parameters, struct error *error);
