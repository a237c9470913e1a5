#include "clients/ros2/node/clock.h"

static void tick(void *context, const struct delivery *delivery)
{
    struct ros_clock *clock = context;
    const ROS(rosgraph_msgs, Clock) *message = delivery->message;
    clock->simulated = ros_time_nanoseconds(message->clock);
}

bool ros_clock_open(struct ros_clock *clock, const struct ros_node *node, bool use_sim_time,
                    struct error *error)
{
    static const struct ros_type *const types[] = {&ros_clock_message, NULL};
    struct subscriber subscriber = {.types = types, .depth = 1, .received = tick, .context = clock};
    if (use_sim_time)
        clock->subscription = subscription_new(node, "/clock", &subscriber, error);
    return !use_sim_time || clock->subscription;
}

void ros_clock_close(struct ros_clock *clock)
{
    subscription_free(clock->subscription);
}

int64_t ros_clock_now(const struct ros_clock *clock)
{
    return clock->subscription ? clock->simulated : clock_nanoseconds(CLOCK_REALTIME);
}
