#include "core/tour/thinner.h"

#include "core/base/numbers.h"

enum { REMEMBERED_INTERVALS = 32, PERIODS_IN_A_PAUSE = 10 };
#define NEAR_RATE 1.13
/* Added for the doubt in a mean of few intervals; after one, still short of double the rate. */
#define FIRST_DOUBT 0.7

struct thinner thinner_at(double fps)
{
    return (struct thinner){.period = 1 / fps};
}

bool thinner_keeps(struct thinner *thinner, double seconds)
{
    double interval = seconds - thinner->previous, period = thinner->period;
    thinner->previous = seconds;
    if (!thinner->seen || interval < 0 || interval > PERIODS_IN_A_PAUSE * period) {
        *thinner = (struct thinner){period, seconds, .due = seconds + period, .seen = 1};
        return true;
    }
    thinner->mean_interval += (interval - thinner->mean_interval) / thinner->seen;
    bool is_near = thinner->mean_interval * (NEAR_RATE + FIRST_DOUBT / thinner->seen) >= period;
    thinner->seen = MIN(thinner->seen + 1, REMEMBERED_INTERVALS);

    /* Keep the frame nearest to each due time. Due times advance by whole periods, so that
     * rounding to frames does not add up, but never build up a debt. */
    if (!is_near && seconds < thinner->due - thinner->mean_interval / 2)
        return false;
    if (is_near)
        thinner->due = MIN(thinner->due, seconds);
    if (seconds - thinner->due > MAX(thinner->mean_interval, period / 2))
        thinner->due = seconds;
    thinner->due += period;
    return true;
}
