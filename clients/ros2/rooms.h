/* Publishes each frame's scores, and the present room as a latched string. */
#pragma once

#include "clients/ros2/images.h"
#include "core/base/limits.h"

struct room_topics {
    dds_entity_t classification, room;
    char latched[MAX_ROOM_NAME_BYTES + 1];
};

/* Latches the empty string. */
bool room_topics_open(struct room_topics *topics, const struct ros_node *node, struct error *error);

void room_topics_classify(struct room_topics *topics, struct images *images, const json_t *room);

/* Publishes only a change. */
void room_topics_latch(struct room_topics *topics, const char *name);
