/* Publishes hints, each with the pose of its match, and as loop closures where they have a scale.
 */
#pragma once

#include "clients/ros2/images.h"

struct hint_topics {
    dds_entity_t hints, loop_closures;
    const char *map_frame;
};

bool hint_topics_open(struct hint_topics *topics, const struct ros_node *node,
                      const char *map_frame, struct error *error);

void hint_topics_publish(const struct hint_topics *topics, struct images *images,
                         const json_t *fields, const struct robot_view *robot);
