/* Named threads that leave signals to the main thread. */
#pragma once

#include "core/base/error.h"

#include <pthread.h>

struct thread {
    pthread_t id;
    bool running;
};

bool thread_start(struct thread *thread, const char *name, void *(*run)(void *), void *context,
                  struct error *error);
/* Accepts a zeroed thread, and one already joined. */
void thread_join(struct thread *thread);
