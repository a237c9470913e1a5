/* Loops that use every processor. */
#pragma once

#include "core/base/error.h"
#include "core/base/progress.h"

enum { MAX_THREADS = 16 };

/* `thread` is below parallel_thread_count(), and picks the caller's scratch memory. */
typedef bool parallel_task(void *context, size_t index, int thread, struct error *error);

int parallel_thread_count(void);

/* Runs `task` for each index below `count`, and stops early on a failure. The error is that of the
 * lowest index that failed. `progress` may be NULL. */
bool parallel_for(size_t count, parallel_task *task, void *context, const struct progress *progress,
                  const char *stage, struct error *error);
