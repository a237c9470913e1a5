/* Publishes the rooms for RViz, latched: the taught route in a colour for each room, and its name.
 */
#pragma once

#include "clients/ros2/node/node.h"
#include "core/base/limits.h"
#include "core/base/thread.h"
#include "wire/control.h"

#include <stdatomic.h>

struct markers {
    const struct address *address;
    const char *map_frame;
    dds_entity_t writer;

    /* A thread asks the daemon for the route, so that no label waits for the answer. */
    struct thread thread;
    atomic_bool drawing;
    char run[32], model[128], map[MAX_MAP_NAME_BYTES + 1]; /* what was last asked for */
};

/* The address and the frame's name must outlive it. */
bool markers_open(struct markers *markers, const struct ros_node *node,
                  const struct address *address, const char *map_frame, struct error *error);
/* Accepts a zeroed one. */
void markers_close(struct markers *markers);

/* Takes a `status` message, and draws again if the model or the robot's map has changed. */
void markers_follow(struct markers *markers, const json_t *status, const char *map);
