/* Publishes roomd's pose and its map's name, and seeds a localiser with them. */
#pragma once

#include "clients/ros2/robot.h"
#include "clients/ros2/seeding.h"

struct location_topics {
    const struct ros_node *node;
    const char *map_frame;
    struct seeding *seeding; /* NULL unless a localiser is to be seeded */
    dds_entity_t pose, map, seed;
    double expires; /* when the latched pose is taken back; 0 if there is none */
    char map_name[MAX_MAP_NAME_BYTES + 1];
    int64_t seeds;
    struct error problem; /* why nothing can be seeded, or empty */
};

bool location_topics_open(struct location_topics *topics, const struct ros_node *node,
                          const char *map_frame, struct seeding *seeding, struct error *error);

/* Takes a `pose` message. */
void location_topics_publish(struct location_topics *topics, const struct feed_view *daemon,
                             const struct feed_message *message, const struct robot_view *robot);

/* Takes back a latched pose that is out of date, lest a node that starts later believe it. */
void location_topics_expire(struct location_topics *topics);
