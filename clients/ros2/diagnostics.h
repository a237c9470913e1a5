/* Publishes the health of the daemon and of the bridge on /diagnostics, and logs its changes. */
#pragma once

#include "clients/ros2/hints.h"

enum { DAEMON_STATUS, BRIDGE_STATUS, STATUS_COUNT };

struct diagnostics {
    const struct ros_node *node;
    dds_entity_t writer;
    struct error logged[STATUS_COUNT];
};

bool diagnostics_open(struct diagnostics *diagnostics, const struct ros_node *node,
                      struct error *error);

void diagnostics_publish(struct diagnostics *diagnostics, const struct feed_view *daemon,
                         const struct image_health *images, const struct pose_health *poses);
