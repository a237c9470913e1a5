/* A thread that sleeps until DDS has something for it. */
#pragma once

#include "clients/ros2/node/domain.h"
#include "core/base/thread.h"

struct waiter {
    dds_entity_t waitset, stop;
    void (*wake)(void *context);
    void *context;
    struct thread thread;
};

/* Calls `wake` whenever `condition`, or one added later, holds. It must clear the condition. */
bool waiter_start(struct waiter *waiter, dds_entity_t condition, void (*wake)(void *),
                  void *context, struct error *error);
bool waiter_add(struct waiter *waiter, dds_entity_t condition, struct error *error);

/* Accepts a zeroed waiter. The domain deletes the DDS entities. */
void waiter_stop(struct waiter *waiter);
