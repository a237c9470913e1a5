/* The robot's pose in the map, from the tree of transforms on /tf and /tf_static.
 *
 * Only the latest transform of each frame is kept. That is enough: a localiser's map -> odom
 * changes slowly, so the pose is that of the moment of the moving link nearest to the robot. */
#pragma once

#include "clients/ros2/geometry.h"
#include "core/base/error.h"

struct transforms;

/* The names must outlive it. */
struct transforms *transforms_new(const char *map_frame, const char *base_frame,
                                  struct error *error);
void transforms_free(struct transforms *transforms);

void transforms_add(struct transforms *transforms,
                    const ROS(geometry_msgs, TransformStamped) * transform, bool is_static);

/* Whether any transform has named the base frame. */
bool transforms_name_base(const struct transforms *transforms);

/* False if no chain joins the two frames, or a link of it has stopped being published. */
bool transforms_pose(const struct transforms *transforms, struct pose *pose, int64_t *stamp);
