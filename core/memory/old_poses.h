/* The upgrade from 0.1.0, whose ROS 2 bridge kept the keyframes' poses in a file of its own. */
#pragma once

#include "core/memory/store.h"

/* If there is a poses.sqlite beside the place memory at `path`, gives its poses in named maps to
 * their keyframes, and renames it to poses.sqlite.imported. Its other poses were in odometry or an
 * unnamed map, and meant nothing after their run. A failure changes neither file. */
bool old_poses_import(struct store *store, const char *path, struct error *error);
