/* A subscription that adapts to its publisher, on a thread of its own.
 *
 * A mismatch of type or reliability is silent in DDS, and a reader for each possible type would
 * confuse the ROS tools. So this waits until discovery shows a publisher, then reads that type,
 * reliably if that is on offer (large images rarely arrive whole otherwise), and with its latched
 * message if it has one. */
#pragma once

#include "clients/ros2/node/node.h"

struct delivery {
    const struct ros_type *type;
    const void *message;
    struct ros_qos qos;
};

struct subscriber {
    const struct ros_type *const *types; /* ended by NULL */
    int depth;
    /* Both are called on the subscription's thread. `publisher_changed`, which may be NULL, says
     * that the publisher of the last message has left, or that the next is from another. */
    void (*received)(void *context, const struct delivery *delivery);
    void (*publisher_changed)(void *context);
    void *context;
};

struct subscription;

struct subscription *subscription_new(const struct ros_node *node, const char *topic,
                                      const struct subscriber *subscriber, struct error *error);
void subscription_free(struct subscription *subscription);

/* False, with the reason, while nothing publishes a type that the subscriber takes. True of
 * NULL, an input that is off. */
bool subscription_check(struct subscription *subscription, struct error *problem);
