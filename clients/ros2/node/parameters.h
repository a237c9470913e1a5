/* ROS 2 parameters, which are written in YAML. They are gathered as text in a JSON object, where a
 * later value replaces an earlier one. */
#pragma once

#include "clients/ros2/node/names.h"

#include <jansson.h>

/* The value of -p NAME:=VALUE. */
bool parameters_add(json_t *parameters, const char *name, const char *value, struct error *error);

/* Takes the sections of a --params-file that name this node. */
bool parameters_add_file(json_t *parameters, const char *path, const struct ros_names *names,
                         struct error *error);
