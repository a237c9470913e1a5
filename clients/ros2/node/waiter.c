#include "clients/ros2/node/waiter.h"

static void *run(void *context)
{
    struct waiter *waiter = context;
    for (bool stop = false; !stop; dds_read_guardcondition(waiter->stop, &stop)) {
        dds_waitset_wait(waiter->waitset, NULL, 0, DDS_INFINITY);
        waiter->wake(waiter->context);
    }
    return NULL;
}

bool waiter_add(struct waiter *waiter, dds_entity_t condition, struct error *error)
{
    return ros_check(dds_waitset_attach(waiter->waitset, condition, 0), "wait for DDS", error);
}

bool waiter_start(struct waiter *waiter, dds_entity_t condition, void (*wake)(void *),
                  void *context, struct error *error)
{
    dds_entity_t participant = dds_get_participant(condition);
    *waiter = (struct waiter){.waitset = dds_create_waitset(participant),
                              .stop = dds_create_guardcondition(participant),
                              .wake = wake,
                              .context = context};
    return waiter_add(waiter, condition, error) && waiter_add(waiter, waiter->stop, error) &&
           thread_start(&waiter->thread, "ros", run, waiter, error);
}

void waiter_stop(struct waiter *waiter)
{
    if (waiter->thread.running)
        dds_set_guardcondition(waiter->stop, true);
    thread_join(&waiter->thread);
}
