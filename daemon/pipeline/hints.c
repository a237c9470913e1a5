/* The worker leaves a frame in a mailbox of one, and the thread swaps it for the buffer that it has
 * finished with. The lock is never held while the place memory works. */
#include "daemon/pipeline/hints.h"

#include "core/base/clock.h"
#include "core/base/grow.h"
#include "core/base/thread.h"
#include "wire/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long a new keyframe may wait for others to share its write, and so what a crash can lose. */
#define SAVE_NANOSECONDS (3 * NANOSECONDS_PER_SECOND)
#define RETRY_NANOSECONDS (10 * NANOSECONDS_PER_SECOND)

struct buffer {
    struct image image;
    enum origin origin;
    struct keyframe identity;
};

struct clearing {
    bool done, succeeded;
    struct error *error;
};

struct hints {
    struct hints_options options;
    char *path;
    struct thread thread;
    struct buffer buffers[2];

    /* The thread's own. */
    struct places *places; /* NULL if it could not be made */
    struct buffer *working;
    int64_t save_at; /* monotonic; 0 when nothing waits */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct buffer *mailbox;
    bool has_mail, stopping;
    bool is_undecided; /* which memory to open */
    struct clearing *clearing;
    struct hints_status status;
};

static void publish(const struct hints *hints, struct hint_event event)
{
    hints->options.publish(hints->options.context, &event);
}

/* Only this thread writes the status's `memory`, so it may read that without the lock. */
static void report(struct hints *hints, const struct places_status *memory)
{
    if (memory->storage_failed && !hints->status.memory.storage_failed)
        log_format(LOG_ERR, "places are not being stored: %s", memory->storage_error.message);
    else if (!memory->storage_failed && hints->status.memory.storage_failed)
        log_line(LOG_NOTICE, "places are being stored again");
    pthread_mutex_lock(&hints->lock);
    hints->status.memory = *memory;
    pthread_mutex_unlock(&hints->lock);
}

static void take_stock(struct hints *hints)
{
    struct places_status memory;
    places_get_status(hints->places, &memory);
    if (memory.unsaved == 0)
        hints->save_at = 0;
    else if (hints->save_at == 0)
        hints->save_at = clock_nanoseconds(CLOCK_MONOTONIC) +
                         (memory.storage_failed ? RETRY_NANOSECONDS : SAVE_NANOSECONDS);
    report(hints, &memory);
}

static bool is_load_abandoned(struct hints *hints)
{
    pthread_mutex_lock(&hints->lock);
    bool abandoned = hints->stopping && !(hints->has_mail && hints->options.lossless);
    hints->has_mail &= !abandoned;
    pthread_mutex_unlock(&hints->lock);
    return abandoned;
}

/* NULL for a temporary memory. */
static const char *choose_path(struct hints *hints)
{
    pthread_mutex_lock(&hints->lock);
    bool has_choice = hints->is_undecided;
    while (has_choice && hints->mailbox->origin == ORIGIN_UNKNOWN && !hints->stopping)
        pthread_cond_wait(&hints->changed, &hints->lock);
    enum origin origin = has_choice ? hints->mailbox->origin : ORIGIN_CAMERA;
    hints->is_undecided = false;
    hints->status.is_recording = origin == ORIGIN_RECORDING;
    pthread_mutex_unlock(&hints->lock);
    if (origin == ORIGIN_RECORDING)
        log_line(LOG_NOTICE, RECORDING_ADVICE);
    return origin == ORIGIN_CAMERA ? hints->path : NULL;
}

static void load(struct hints *hints)
{
    struct places_status failure = {.storage_failed = true};
    hints->places =
        places_new(&hints->options.settings, choose_path(hints), &failure.storage_error);
    if (!hints->places) {
        report(hints, &failure);
        return;
    }
    while (places_load_more(hints->places) && !is_load_abandoned(hints))
        take_stock(hints);
    take_stock(hints);
}

static enum place_outcome step(struct hints *hints)
{
    struct buffer *buffer = hints->working;
    const struct frame *frame = &buffer->identity.frame;
    struct place_result result;
    places_step(hints->places, &buffer->image, frame->seconds, &buffer->identity, &result);
    if (result.outcome == PLACE_HINT)
        publish(hints, (struct hint_event){HINT_FOUND, frame, .match = &result.match});
    if (result.has_evicted)
        publish(hints,
                (struct hint_event){HINT_KEYFRAME_REMOVED, frame, .keyframe = &result.evicted});
    if (result.added)
        publish(hints,
                (struct hint_event){HINT_KEYFRAME_ADDED, frame, .keyframe = &buffer->identity});
    take_stock(hints);
    return result.outcome;
}

/* The three serve_ functions are called with the lock, and work without it. */
static void serve_mail(struct hints *hints)
{
    struct buffer *buffer = hints->mailbox;
    hints->mailbox = hints->working;
    hints->working = buffer;
    hints->has_mail = false;
    pthread_cond_broadcast(&hints->changed);
    if (!hints->places) {
        hints->status.skipped++;
        return;
    }
    pthread_mutex_unlock(&hints->lock);
    enum place_outcome outcome = step(hints);
    pthread_mutex_lock(&hints->lock);
    hints->status.outcomes[outcome]++;
}

static void serve_clearing(struct hints *hints)
{
    struct clearing *clearing = hints->clearing;
    pthread_mutex_unlock(&hints->lock);
    if (!hints->places)
        *clearing->error = hints->status.memory.storage_error;
    else
        clearing->succeeded = places_clear(hints->places, clearing->error);
    if (clearing->succeeded) {
        log_line(LOG_NOTICE, "the place memory was cleared");
        publish(hints, (struct hint_event){.kind = HINT_MEMORY_CLEARED});
        take_stock(hints);
    }
    pthread_mutex_lock(&hints->lock);
    clearing->done = true;
    hints->clearing = NULL;
    pthread_cond_broadcast(&hints->changed);
}

static void serve_save(struct hints *hints)
{
    pthread_mutex_unlock(&hints->lock);
    places_save(hints->places);
    hints->save_at = 0;
    take_stock(hints);
    pthread_mutex_lock(&hints->lock);
}

static void await_work(struct hints *hints)
{
    struct timespec deadline = {hints->save_at / NANOSECONDS_PER_SECOND,
                                hints->save_at % NANOSECONDS_PER_SECOND};
    if (hints->save_at)
        pthread_cond_clockwait(&hints->changed, &hints->lock, CLOCK_MONOTONIC, &deadline);
    else
        pthread_cond_wait(&hints->changed, &hints->lock);
}

static void *run(void *context)
{
    struct hints *hints = context;
    load(hints);
    pthread_mutex_lock(&hints->lock);
    hints->status.loading = false;
    while (hints->clearing || hints->has_mail || !hints->stopping) {
        if (hints->clearing)
            serve_clearing(hints);
        else if (hints->save_at && clock_nanoseconds(CLOCK_MONOTONIC) >= hints->save_at)
            serve_save(hints);
        else if (hints->has_mail)
            serve_mail(hints);
        else
            await_work(hints);
    }
    if (hints->places)
        serve_save(hints);
    pthread_mutex_unlock(&hints->lock);
    return NULL;
}

/* The system gives memory only to the pages that a frame has used. */
static bool prepare_buffer(struct buffer *buffer, const char *run_name, struct error *error)
{
    if ((size_t)snprintf(buffer->identity.run, sizeof buffer->identity.run, "%s", run_name) >
        MAX_RUN_NAME_BYTES)
        return fail(error, "the run's name is too long for the place memory");
    return image_new(&buffer->image, MAX_WORKING_SIDE, MAX_WORKING_SIDE, error);
}

struct hints *hints_new(const struct hints_options *options, struct error *error)
{
    struct hints *hints = allocate(1, sizeof *hints, error);
    if (!hints)
        return NULL;
    hints->options = *options;
    hints->mailbox = &hints->buffers[0];
    hints->working = &hints->buffers[1];
    hints->status.loading = true;
    hints->is_undecided = options->path && options->path_needs_camera;
    pthread_mutex_init(&hints->lock, NULL);
    pthread_cond_init(&hints->changed, NULL);
    if ((!options->path || (hints->path = text_format(error, "%s", options->path))) &&
        prepare_buffer(hints->mailbox, options->run, error) &&
        prepare_buffer(hints->working, options->run, error) &&
        thread_start(&hints->thread, "hints", run, hints, error))
        return hints;
    hints_free(hints);
    return NULL;
}

void hints_finish(struct hints *hints)
{
    if (!hints)
        return;
    pthread_mutex_lock(&hints->lock);
    hints->stopping = true;
    pthread_cond_broadcast(&hints->changed);
    pthread_mutex_unlock(&hints->lock);
    thread_join(&hints->thread);
}

void hints_free(struct hints *hints)
{
    if (!hints)
        return;
    hints_finish(hints);
    places_free(hints->places);
    image_free(&hints->buffers[0].image);
    image_free(&hints->buffers[1].image);
    pthread_cond_destroy(&hints->changed);
    pthread_mutex_destroy(&hints->lock);
    free(hints->path);
    free(hints);
}

static void write_buffer(struct buffer *buffer, const struct image *image,
                         const struct frame *frame, const char *room)
{
    buffer->image.width = buffer->image.stride = image->width;
    buffer->image.height = image->height;
    for (int y = 0; y < image->height; y++)
        memcpy(buffer->image.pixels + y * image->width, image->pixels + y * image->stride,
               image->width);
    buffer->identity.frame = *frame;
    snprintf(buffer->identity.room, sizeof buffer->identity.room, "%s", room);
}

void hints_offer(struct hints *hints, const struct image *image, const struct frame *frame,
                 const char *room, enum origin origin)
{
    pthread_mutex_lock(&hints->lock);
    while (hints->has_mail && hints->options.lossless)
        pthread_cond_wait(&hints->changed, &hints->lock);
    hints->status.skipped += hints->has_mail;
    write_buffer(hints->mailbox, image, frame, room);
    hints->mailbox->origin = origin;
    hints->has_mail = true;
    pthread_mutex_unlock(&hints->lock);
    pthread_cond_broadcast(&hints->changed);
}

void hints_get_status(struct hints *hints, struct hints_status *status)
{
    pthread_mutex_lock(&hints->lock);
    *status = hints->status;
    pthread_mutex_unlock(&hints->lock);
}

bool hints_clear(struct hints *hints, struct error *error)
{
    struct clearing clearing = {.error = error};
    pthread_mutex_lock(&hints->lock);
    while (hints->clearing)
        pthread_cond_wait(&hints->changed, &hints->lock);
    if (hints->stopping) {
        fail(error, "roomd is stopping");
    } else if (hints->is_undecided) {
        fail(error, "roomd opens no place memory until its pipe has given some frames; to clear "
                    "the robot's, name its folder with --state");
    } else {
        hints->clearing = &clearing;
        pthread_cond_broadcast(&hints->changed);
        while (!clearing.done)
            pthread_cond_wait(&hints->changed, &hints->lock);
    }
    pthread_mutex_unlock(&hints->lock);
    return clearing.succeeded;
}
