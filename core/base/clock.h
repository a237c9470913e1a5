/* Reading the system's clocks. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

static inline int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

static inline double clock_seconds(clockid_t clock)
{
    return (double)clock_nanoseconds(clock) / NANOSECONDS_PER_SECOND;
}
