#include "daemon/pipeline/hints.h"

#include "core/base/clock.h"
#include "core/base/grow.h"
#include "core/base/thread.h"
#include "daemon/pipeline/queue.h"
#include "wire/log.h"

#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long a new keyframe may wait for others to share its write, and so what a crash can lose. */
#define SAVE_SECONDS 3.0
#define RETRY_SECONDS 10.0

enum { REPLAY_CAPACITY = 8 };

struct offer {
    struct sighting sighting;
    struct placement placement;
    struct keyframe identity;
};

struct hints {
    struct hints_options options;
    char *path, *run;
    struct thread thread;
    struct queue *offers;
    struct offer *filled, *taken; /* the worker's, and the hint thread's */
    struct revisits *revisits;    /* the hint thread's */
    atomic_bool stopping;

    pthread_mutex_t places_mutex; /* guards these three, and publishing; held over disk waits */
    bool opened;
    struct places *places; /* NULL if it could not be made */
    double save_at;        /* on the monotonic clock; 0 when nothing waits */

    pthread_mutex_t status_mutex;
    struct hints_status status;
};

static void publish(const struct hints *hints, struct hint_event event)
{
    hints->options.publish(hints->options.context, &event);
}

/* The status's `memory` is written under both mutexes, so either is enough to read it. */
static void report(struct hints *hints, const struct places_status *memory)
{
    if (memory->storage_failed && !hints->status.memory.storage_failed)
        log_format(LOG_ERR, "places are not being stored: %s", memory->storage_error.message);
    else if (!memory->storage_failed && hints->status.memory.storage_failed)
        log_line(LOG_NOTICE, "places are being stored again");
    if (*memory->notice.message && !*hints->status.memory.notice.message)
        log_line(LOG_WARNING, memory->notice.message);
    pthread_mutex_lock(&hints->status_mutex);
    hints->status.memory = *memory;
    pthread_mutex_unlock(&hints->status_mutex);
}

static void count(struct hints *hints, int64_t *counter)
{
    pthread_mutex_lock(&hints->status_mutex);
    ++*counter;
    pthread_mutex_unlock(&hints->status_mutex);
}

static void update_status(struct hints *hints)
{
    struct places_status memory;
    places_get_status(hints->places, &memory);
    if (memory.unsaved == 0)
        hints->save_at = 0;
    else if (hints->save_at == 0)
        hints->save_at =
            clock_seconds(CLOCK_MONOTONIC) + (memory.storage_failed ? RETRY_SECONDS : SAVE_SECONDS);
    report(hints, &memory);
}

/* A stop cuts loading short, unless a lossless replay has frames waiting. */
static void load(struct hints *hints)
{
    struct places_status failure = {.storage_failed = true};
    hints->places = places_new(&hints->options.settings, hints->path, &failure.storage_error);
    if (!hints->places) {
        report(hints, &failure);
        return;
    }
    places_set_pose_look_up(hints->places, hints->options.look_up_pose, hints->options.context);
    while (places_load_more(hints->places)) {
        update_status(hints);
        if (hints->options.lossless ? queue_is_finished(hints->offers) : hints->stopping) {
            places_free(hints->places);
            hints->places = NULL;
            return;
        }
    }
    update_status(hints);
}

/* Whoever comes first loads the memory. */
static void lock_places(struct hints *hints)
{
    pthread_mutex_lock(&hints->places_mutex);
    if (hints->opened)
        return;
    hints->opened = true;
    load(hints);
    pthread_mutex_lock(&hints->status_mutex);
    hints->status.loading = false;
    pthread_mutex_unlock(&hints->status_mutex);
}

static void step(struct hints *hints, const struct offer *offer)
{
    if (!hints->places) {
        count(hints, &hints->status.skipped);
        return;
    }
    const struct frame *frame = &offer->identity.frame;
    struct place_result result;
    places_step(hints->places, &offer->sighting, &offer->identity, &result);
    struct place_match *hint = result.outcome == PLACE_HINT ? &result.match : NULL;
    struct location location;
    const bool locates = hints->status.memory.posed_keyframes && !offer->placement.map_has_poses;
    revisits_step(hints->revisits, &offer->sighting, frame, &offer->placement, hint,
                  locates ? &location : NULL);
    if (locates)
        publish(hints, (struct hint_event){HINT_LOCATED, frame, .location = &location});
    /* A keyframe from before its room was taught is in the room that is named here now. */
    if (hint && !*hint->keyframe.room)
        memcpy(hint->keyframe.room, offer->identity.room, sizeof hint->keyframe.room);
    if (hint)
        publish(hints, (struct hint_event){HINT_FOUND, frame, .match = hint});
    if (result.has_evicted)
        publish(hints,
                (struct hint_event){HINT_KEYFRAME_REMOVED, frame, .keyframe = &result.evicted});
    if (result.added)
        publish(hints,
                (struct hint_event){HINT_KEYFRAME_ADDED, frame, .keyframe = &offer->identity});
    update_status(hints);
    count(hints, &hints->status.outcomes[result.outcome]);
}

/* Returns the milliseconds until the next save is due, or -1 if none is. */
static int save_if_due(struct hints *hints, bool finished)
{
    if (hints->places &&
        (finished || (hints->save_at && clock_seconds(CLOCK_MONOTONIC) >= hints->save_at))) {
        places_save(hints->places);
        hints->save_at = 0;
        update_status(hints);
    }
    if (!hints->save_at)
        return -1;
    return (int)ceil(1000 * fmax(hints->save_at - clock_seconds(CLOCK_MONOTONIC), 0));
}

static void *run(void *context)
{
    struct hints *hints = context;
    for (bool finished = false; !finished;) {
        lock_places(hints);
        const bool offered = queue_pop(hints->offers, &hints->taken);
        if (offered)
            step(hints, hints->taken);
        finished = queue_is_finished(hints->offers);
        const int timeout = save_if_due(hints, finished);
        pthread_mutex_unlock(&hints->places_mutex);
        if (!offered && !finished)
            poll(&(struct pollfd){.fd = queue_doorbell(hints->offers), .events = POLLIN}, 1,
                 timeout);
    }
    return NULL;
}

static void release_offer(void *offer)
{
    (void)offer; /* it owns nothing */
}

static bool make_queue(struct hints *hints, struct error *error)
{
    const bool lossless = hints->options.lossless;
    const struct queue_settings settings = {sizeof(struct offer), lossless ? REPLAY_CAPACITY : 1, 2,
                                            lossless, release_offer};
    if (!(hints->offers = queue_new(&settings, error)))
        return false;
    hints->filled = queue_first_item(hints->offers);
    hints->taken = queue_first_item(hints->offers);
    return true;
}

struct hints *hints_new(const struct hints_options *options, struct error *error)
{
    struct hints *hints = allocate(1, sizeof *hints, error);
    if (!hints)
        return NULL;
    hints->options = *options;
    hints->status.loading = true;
    pthread_mutex_init(&hints->places_mutex, NULL);
    pthread_mutex_init(&hints->status_mutex, NULL);
    if ((!options->path || (hints->path = text_format(error, "%s", options->path))) &&
        (hints->run = text_format(error, "%s", options->run)) &&
        (hints->revisits = revisits_new(error)) && make_queue(hints, error) &&
        thread_start(&hints->thread, "hints", run, hints, error))
        return hints;
    hints_free(hints);
    return NULL;
}

void hints_finish(struct hints *hints)
{
    if (!hints || !hints->offers)
        return;
    hints->stopping = true;
    queue_close(hints->offers);
    thread_join(&hints->thread);
}

void hints_free(struct hints *hints)
{
    if (!hints)
        return;
    hints_finish(hints);
    places_free(hints->places);
    revisits_free(hints->revisits);
    queue_free(hints->offers);
    pthread_mutex_destroy(&hints->places_mutex);
    pthread_mutex_destroy(&hints->status_mutex);
    free(hints->path);
    free(hints->run);
    free(hints);
}

void hints_offer(struct hints *hints, const struct sighting *sighting, const struct frame *frame,
                 const struct placement *placement, const char *room)
{
    struct keyframe *identity = &hints->filled->identity;
    hints->filled->sighting = *sighting;
    hints->filled->placement = *placement;
    identity->frame = *frame;
    snprintf(identity->run, sizeof identity->run, "%s", hints->run);
    snprintf(identity->room, sizeof identity->room, "%s", room);
    if (!queue_push(hints->offers, &hints->filled))
        count(hints, &hints->status.skipped);
}

void hints_get_status(struct hints *hints, struct hints_status *status)
{
    pthread_mutex_lock(&hints->status_mutex);
    *status = hints->status;
    pthread_mutex_unlock(&hints->status_mutex);
}

/* For a change asked for from outside. Unlock whatever it returns. */
static bool lock_for_change(struct hints *hints, struct error *error)
{
    lock_places(hints);
    if (hints->stopping)
        return fail(error, "roomd is stopping");
    return hints->places || fail(error, "%s", hints->status.memory.storage_error.message);
}

bool hints_clear(struct hints *hints, struct error *error)
{
    const bool cleared = lock_for_change(hints, error) && places_clear(hints->places, error);
    if (cleared) {
        log_line(LOG_NOTICE, "the place memory was cleared");
        publish(hints, (struct hint_event){.kind = HINT_MEMORY_CLEARED});
        update_status(hints);
    }
    pthread_mutex_unlock(&hints->places_mutex);
    return cleared;
}

static void publish_erased(void *hints, const struct keyframe *keyframe)
{
    publish(hints,
            (struct hint_event){HINT_KEYFRAME_REMOVED, &keyframe->frame, .keyframe = keyframe});
}

bool hints_change_room(struct hints *hints, const char *room, const char *new_name, int *keyframes,
                       struct error *error)
{
    const struct room_change change = {room, new_name, publish_erased, hints};
    const bool changed = lock_for_change(hints, error) &&
                         places_change_room(hints->places, &change, keyframes, error);
    if (hints->places)
        update_status(hints);
    pthread_mutex_unlock(&hints->places_mutex);
    return changed;
}
