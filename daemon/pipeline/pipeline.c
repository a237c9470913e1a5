#include "daemon/pipeline/stages.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <zmq.h>

/* Three seconds of teaching can wait for a slow disk. */
enum { REPLAY_CAPACITY = 16, TEACHING_CAPACITY = 16 };

static void release_buffer(void *item)
{
    struct frame_buffer *buffer = item;
    image_free(&buffer->image);
    engine_release(&buffer->engine);
}

static void release_event(void *item)
{
    engine_release(&((struct event *)item)->engine);
}

static struct queue *frame_queue_new(int capacity, bool lossless, struct frame_buffer **producer,
                                     struct frame_buffer **consumer, struct error *error)
{
    struct queue_settings settings = {sizeof(struct frame_buffer), capacity, 2, lossless,
                                      release_buffer};
    struct queue *queue = queue_new(&settings, error);
    if (queue) {
        *producer = queue_first_item(queue);
        *consumer = queue_first_item(queue);
    }
    return queue;
}

static bool make_tap(struct pipeline_tap *tap, int capacity, bool lossless, struct error *error)
{
    tap->queue = frame_queue_new(capacity, lossless, &tap->filled, &tap->read, error);
    return tap->queue != NULL;
}

static bool make_queues(struct pipeline *pipeline, struct error *error)
{
    bool lossless = pipeline->lossless;
    struct queue_settings events = {sizeof(struct event), EVENT_CAPACITY, 3, lossless,
                                    release_event};
    pipeline->events = queue_new(&events, error);
    if (!pipeline->events)
        return false;
    pipeline->labelled = queue_first_item(pipeline->events);
    pipeline->hinted = queue_first_item(pipeline->events);
    pipeline->published = queue_first_item(pipeline->events);
    pipeline->frames = frame_queue_new(lossless ? REPLAY_CAPACITY : 1, lossless,
                                       &pipeline->captured, &pipeline->worked_on, error);
    return pipeline->frames && make_tap(&pipeline->taps[TAP_SNAPSHOT], 1, false, error) &&
           make_tap(&pipeline->taps[TAP_TEACHING], TEACHING_CAPACITY, lossless, error);
}

void pipeline_send(struct pipeline *pipeline, struct event **event)
{
    /* Numbered before the queue, so that one which is lost there leaves a gap. */
    (*event)->sequence = pipeline->sequences[(*event)->topic]++;
    if ((*event)->topic == TOPIC_ROOM && (*event)->recognition.embedding)
        (*event)->embedding_sequence = pipeline->sequences[TOPIC_EMBEDDING]++;
    if (!queue_push(pipeline->events, event) && (*event)->topic == TOPIC_ROOM)
        status_count_dropped(pipeline->status);
    engine_release(&(*event)->engine);
}

void pipeline_publish_pose(struct pipeline *pipeline, struct event **event,
                           const struct frame *frame, const struct location *location)
{
    (*event)->topic = TOPIC_POSE;
    (*event)->frame = *frame;
    (*event)->location = *location;
    pipeline_send(pipeline, event);
}

static void send_hint_event(void *context, const struct hint_event *hint)
{
    struct pipeline *pipeline = context;
    if (hint->kind == HINT_LOCATED) {
        pipeline_publish_pose(pipeline, &pipeline->hinted, hint->frame, hint->location);
        return;
    }
    struct event *event = pipeline->hinted;
    event->topic = hint->kind == HINT_FOUND ? TOPIC_HINT : TOPIC_KEYFRAME;
    event->kind = hint->kind;
    if (hint->kind != HINT_MEMORY_CLEARED)
        event->frame = *hint->frame;
    if (hint->kind == HINT_FOUND)
        event->match = *hint->match;
    else if (hint->kind != HINT_MEMORY_CLEARED)
        event->match.keyframe = *hint->keyframe;
    pipeline_send(pipeline, &pipeline->hinted);
}

static void look_up_pose(void *context, struct frame *frame)
{
    const struct pipeline *pipeline = context;
    input_look_up(pipeline->options.input, frame);
}

static bool make_hints(struct pipeline *pipeline, struct error *error)
{
    const struct settings *settings = pipeline->options.settings;
    struct hints_options options = {
        .settings = settings->places,
        .path = pipeline->options.places_path,
        .run = status_run(pipeline->status),
        .lossless = pipeline->lossless,
        .publish = send_hint_event,
        .look_up_pose = look_up_pose,
        .context = pipeline,
    };
    pipeline->hints = hints_new(&options, error);
    status_set_hints(pipeline->status, pipeline->hints);
    return pipeline->hints != NULL;
}

struct pipeline *pipeline_new(const struct pipeline_options *options, struct error *error)
{
    struct pipeline *pipeline = allocate(1, sizeof *pipeline, error);
    if (!pipeline)
        return NULL;
    const struct settings *settings = options->settings;
    pipeline->options = *options;
    pipeline->lossless = options->lossless;
    pipeline->state = settings->wait_for_subscriber ? PIPELINE_WAITING : PIPELINE_READY;
    pthread_mutex_init(&pipeline->mutex, NULL);
    pipeline->listener = publisher_listen(pipeline, error);
    pipeline->status =
        pipeline->listener ? status_new(settings, options->source, options->input, error) : NULL;
    if (pipeline->status && make_queues(pipeline, error))
        return pipeline;
    pipeline_free(pipeline);
    return NULL;
}

bool pipeline_open(struct pipeline *pipeline, struct error *error)
{
    return (!pipeline->options.settings->hints || make_hints(pipeline, error)) &&
           thread_start(&pipeline->publisher, "publisher", publisher_run, pipeline, error);
}

bool pipeline_start(struct pipeline *pipeline, struct error *error)
{
    pipeline_advance(pipeline, PIPELINE_RUNNING);
    return thread_start(&pipeline->worker, "worker", worker_run, pipeline, error) &&
           thread_start(&pipeline->capture, "capture", capture_run, pipeline, error);
}

enum pipeline_state pipeline_state(struct pipeline *pipeline)
{
    return pipeline->state;
}

void pipeline_advance(struct pipeline *pipeline, enum pipeline_state state)
{
    enum pipeline_state before = pipeline->state;
    while (before < state && !atomic_compare_exchange_weak(&pipeline->state, &before, state))
        continue;
    if (before < state)
        eventfd_write(pipeline->options.doorbell, 1);
}

void pipeline_fail(struct pipeline *pipeline, const struct error *error)
{
    pthread_mutex_lock(&pipeline->mutex);
    if (!pipeline->failed)
        pipeline->failure = *error;
    pipeline->failed = true;
    pthread_mutex_unlock(&pipeline->mutex);
    pipeline_advance(pipeline, PIPELINE_OVER);
}

bool pipeline_stop(struct pipeline *pipeline, double linger, struct error *error)
{
    source_stop(pipeline->options.source);
    for (enum tap tap = 0; tap < TAP_COUNT; tap++)
        queue_close(pipeline->taps[tap].queue);
    thread_join(&pipeline->capture);
    queue_close(pipeline->frames);
    thread_join(&pipeline->worker);
    if (pipeline->hints)
        hints_finish(pipeline->hints);
    queue_close(pipeline->events);
    thread_join(&pipeline->publisher);
    int milliseconds = (int)(linger * 1000);
    zmq_setsockopt(listener_socket(pipeline->listener), ZMQ_LINGER, &milliseconds,
                   sizeof milliseconds);
    return !pipeline->failed || fail(error, "%s", pipeline->failure.message);
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    hints_free(pipeline->hints);
    listener_free(pipeline->listener);
    for (enum tap tap = 0; tap < TAP_COUNT; tap++)
        queue_free(pipeline->taps[tap].queue);
    queue_free(pipeline->frames);
    queue_free(pipeline->events);
    engine_release(&pipeline->engine);
    status_free(pipeline->status);
    pthread_mutex_destroy(&pipeline->mutex);
    free(pipeline);
}

void pipeline_set_engine(struct pipeline *pipeline, struct engine *engine)
{
    pthread_mutex_lock(&pipeline->mutex);
    struct engine *old = pipeline->engine;
    pipeline->engine = engine;
    pthread_mutex_unlock(&pipeline->mutex);
    status_set_model(pipeline->status, engine);
    engine_release(&old);
}

const struct engine *pipeline_engine(const struct pipeline *pipeline)
{
    return pipeline->engine;
}

void pipeline_set_tap(struct pipeline *pipeline, enum tap tap, int ticket)
{
    pipeline->taps[tap].ticket = ticket;
}

const struct frame_buffer *pipeline_read_tap(struct pipeline *pipeline, enum tap tap)
{
    struct pipeline_tap *chosen = &pipeline->taps[tap];
    while (queue_pop(chosen->queue, &chosen->read))
        if (chosen->read->ticket == chosen->ticket)
            return chosen->read;
    return NULL;
}

int pipeline_tap_doorbell(struct pipeline *pipeline, enum tap tap)
{
    return queue_doorbell(pipeline->taps[tap].queue);
}

struct status *pipeline_status(struct pipeline *pipeline)
{
    return pipeline->status;
}

const struct listener *pipeline_listener(const struct pipeline *pipeline)
{
    return pipeline->listener;
}

bool pipeline_clear_places(struct pipeline *pipeline, struct error *error)
{
    if (!pipeline->hints)
        return fail(error, "this roomd runs without hints, so it has no place memory open");
    return hints_clear(pipeline->hints, error);
}

bool pipeline_erase_room(struct pipeline *pipeline, const char *room, int *keyframes,
                         struct error *error)
{
    *keyframes = 0;
    return !pipeline->hints || hints_change_room(pipeline->hints, room, NULL, keyframes, error);
}
