#include "core/base/parallel.h"

#include "core/base/numbers.h"

#include <pthread.h>
#include <sched.h>

struct loop {
    parallel_task *task;
    void *context;
    const struct progress *progress;
    const char *stage;
    pthread_mutex_t lock; /* guards the rest */
    size_t count, next, done;
    size_t end; /* `count`, or the lowest index that failed */
    int threads_started;
    struct error *error;
};

int parallel_thread_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return 1;
    return MIN(CPU_COUNT(&allowed), MAX_THREADS);
}

static void *run_tasks(void *argument)
{
    struct loop *loop = argument;
    pthread_mutex_lock(&loop->lock);
    int thread = loop->threads_started++;
    while (loop->next < loop->end) {
        size_t index = loop->next++;
        pthread_mutex_unlock(&loop->lock);
        struct error error;
        bool ok = loop->task(loop->context, index, thread, &error);
        pthread_mutex_lock(&loop->lock);
        if (ok) {
            progress_report(loop->progress, loop->stage, ++loop->done, loop->count);
        } else if (index < loop->end) {
            loop->end = index;
            *loop->error = error;
        }
    }
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

bool parallel_for(size_t count, parallel_task *task, void *context, const struct progress *progress,
                  const char *stage, struct error *error)
{
    struct loop loop = {.task = task,
                        .context = context,
                        .progress = progress,
                        .stage = stage,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .count = count,
                        .end = count,
                        .error = error};
    pthread_t threads[MAX_THREADS];
    size_t started = 0, wanted = MIN((size_t)parallel_thread_count(), count);
    while (started + 1 < wanted && !pthread_create(&threads[started], NULL, run_tasks, &loop))
        started++;
    run_tasks(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
    return loop.end == count;
}
