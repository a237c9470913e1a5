/* How long work tells its caller where it is. */
#pragma once

#include <stddef.h>

struct progress {
    /* May be NULL. Called by one thread at a time, not always the same one. */
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};

static inline void progress_report(const struct progress *progress, const char *stage, size_t done,
                                   size_t total)
{
    if (progress && progress->report)
        progress->report(progress->context, stage, done, total);
}
