#include "daemon/pipeline/stages.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <zmq.h>

/* Three seconds of teaching can wait for a slow disk. */
enum { REPLAY_CAPACITY = 16, TEACHING_CAPACITY = 16 };

static void release_view(void *item)
{
    struct frame_buffer *view = item;
    image_free(&view->image);
    engine_release(&view->engine);
}

static void release_news(void *item)
{
    engine_release(&((struct event *)item)->engine);
}

static struct queue *view_queue_new(int capacity, bool lossless, struct frame_buffer **producer,
                                    struct frame_buffer **consumer, struct error *error)
{
    struct queue_settings settings = {sizeof(struct frame_buffer), capacity, 2, lossless,
                                      release_view};
    struct queue *queue = queue_new(&settings, error);
    if (queue) {
        *producer = queue_first_item(queue);
        *consumer = queue_first_item(queue);
    }
    return queue;
}

static bool make_tap(struct pipeline_tap *tap, int capacity, bool lossless, struct error *error)
{
    tap->queue = view_queue_new(capacity, lossless, &tap->filled, &tap->read, error);
    return tap->queue != NULL;
}

static bool make_queues(struct pipeline *pipeline, struct error *error)
{
    bool lossless = pipeline->lossless;
    struct queue_settings news = {sizeof(struct event), EVENT_CAPACITY, 3, lossless, release_news};
    pipeline->events = queue_new(&news, error);
    if (!pipeline->events)
        return false;
    pipeline->labelled = queue_first_item(pipeline->events);
    pipeline->hinted = queue_first_item(pipeline->events);
    pipeline->published = queue_first_item(pipeline->events);
    pipeline->views = view_queue_new(lossless ? REPLAY_CAPACITY : 1, lossless, &pipeline->captured,
                                     &pipeline->worked_on, error);
    return pipeline->views && make_tap(&pipeline->taps[TAP_SNAPSHOT], 1, false, error) &&
           make_tap(&pipeline->taps[TAP_TEACHING], TEACHING_CAPACITY, lossless, error);
}

void pipeline_send(struct pipeline *pipeline, struct event **news)
{
    if (!queue_push(pipeline->events, news) && (*news)->topic == TOPIC_ROOM)
        status_count_dropped(pipeline->status);
    engine_release(&(*news)->engine);
}

static void send_hint_event(void *context, const struct hint_event *event)
{
    struct pipeline *pipeline = context;
    struct event *news = pipeline->hinted;
    news->topic = event->kind == HINT_FOUND ? TOPIC_HINT : TOPIC_KEYFRAME;
    news->event = event->kind;
    if (event->kind != HINT_MEMORY_CLEARED) {
        news->frame = *event->frame;
        news->match = event->kind == HINT_FOUND
                          ? *event->match
                          : (struct place_match){.keyframe = *event->keyframe};
    }
    pipeline_send(pipeline, &pipeline->hinted);
}

static bool make_hints(struct pipeline *pipeline, struct error *error)
{
    const struct settings *settings = pipeline->options.settings;
    struct hints_options options = {
        .settings = settings->places,
        .path = pipeline->options.places_path,
        .path_needs_camera =
            !settings->state_is_named && source_may_be_recording(pipeline->options.source),
        .run = status_run(pipeline->status),
        .lossless = pipeline->lossless,
        .publish = send_hint_event,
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
    pipeline->lossless = settings->fast && !source_is_live(options->source);
    pipeline->state = settings->wait_for_subscriber ? PIPELINE_WAITING : PIPELINE_READY;
    pthread_mutex_init(&pipeline->mutex, NULL);
    pipeline->listener = publisher_listen(pipeline, error);
    pipeline->status = pipeline->listener ? status_new(settings, options->source, error) : NULL;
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
    queue_close(pipeline->views);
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
    queue_free(pipeline->views);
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
    status_set_model(pipeline->status, engine_id(engine));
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
