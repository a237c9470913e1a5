/* A node's time: the system's, or with use_sim_time that of /clock. Any thread. */
#pragma once

#include "clients/ros2/node/subscription.h"

#include <stdatomic.h>

struct ros_clock {
    struct subscription *subscription; /* NULL for the system's time */
    _Atomic int64_t simulated;
};

bool ros_clock_open(struct ros_clock *clock, const struct ros_node *node, bool use_sim_time,
                    struct error *error);
/* Accepts a zeroed clock. */
void ros_clock_close(struct ros_clock *clock);

/* Nanoseconds; 0 until the simulation is heard. */
int64_t ros_clock_now(const struct ros_clock *clock);
