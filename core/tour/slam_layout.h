/* Folders laid out as the TUM RGB-D, EuRoC and KITTI data sets are: a subfolder for each sensor,
 * and the times in a list. One camera is read. Private to core/tour. */
#pragma once

#include "core/tour/builder.h"

struct slam_layout;

/* NULL if the folder has none of these layouts. */
const struct slam_layout *slam_layout_of(const char *folder);

bool read_slam_layout(struct builder *builder, const char *folder, const struct slam_layout *layout,
                      struct error *error);

/* Whether a subfolder's name is that of a second sensor in one of them, such as "depth". */
bool is_sensor_name(const char *name);
