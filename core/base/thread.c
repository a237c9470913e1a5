#include "core/base/thread.h"

#include <signal.h>
#include <string.h>

bool thread_start(struct thread *thread, const char *name, void *(*run)(void *), void *context,
                  struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int cause = pthread_create(&thread->id, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause)
        return fail(error, "cannot start the %s thread: %s", name, strerror(cause));
    pthread_setname_np(thread->id, name);
    thread->running = true;
    return true;
}

void thread_join(struct thread *thread)
{
    if (thread->running)
        pthread_join(thread->id, NULL);
    thread->running = false;
}
