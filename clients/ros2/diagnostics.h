/* Publishes the health of the daemon and of the bridge on /diagnostics, and logs its changes. */
#pragma once

#include "clients/ros2/images.h"
#include "clients/ros2/location.h"

enum { DAEMON_STATUS, BRIDGE_STATUS, STATUS_COUNT };

struct diagnostics {
    const struct ros_node *node;
    dds_entity_t writer;
    struct error logged[STATUS_COUNT];
};

bool diagnostics_open(struct diagnostics *diagnostics, const struct ros_node *node,
                      struct error *error);

struct bridge_health {
    struct error problem; /* the worst, or empty */
    bool unheard;         /* the problem is that no node can hear the bridge */
    struct image_health images;
    struct robot_view robot;
    int64_t seeds;
};

void diagnostics_publish(struct diagnostics *diagnostics, int64_t now,
                         const struct feed_view *daemon, const struct bridge_health *health);
