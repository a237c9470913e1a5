#include "clients/ros2/losses.h"

#include "core/base/numbers.h"

int64_t losses_before(struct losses *losses, int64_t stamp, int64_t overflows)
{
    int64_t gap = losses->stamp ? stamp - losses->stamp : 0, period = gap;
    bool overflowed = overflows > losses->overflows;
    losses->overflows = overflows;
    losses->stamp = stamp;
    if (gap <= 0)
        return overflowed;
    losses->gaps[losses->count++ % LOSS_WINDOW] = gap;
    for (int i = 0; i < MIN(losses->count, LOSS_WINDOW); i++)
        period = MIN(period, losses->gaps[i]);
    return overflowed ? MAX((gap + period / 2) / period - 1, 1) : 0;
}
