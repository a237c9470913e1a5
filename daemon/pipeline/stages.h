/* What the pipeline's threads share. */
#pragma once

#include "core/base/thread.h"
#include "daemon/pipeline/hints.h"
#include "daemon/pipeline/pipeline.h"
#include "wire/message.h"

enum { EVENT_CAPACITY = 128, SUBSCRIPTIONS_AT_ONCE = 256 };

/* What the worker and the hint thread hand to the publisher. */
struct event {
    enum topic topic; /* any but TOPIC_STATUS; TOPIC_ROOM may bring an embedding */
    int64_t sequence, embedding_sequence;
    struct frame frame;

    struct location location;

    enum hint_event_kind kind;
    struct place_match match; /* of a keyframe event, only match.keyframe */

    struct engine *engine;
    struct recognition recognition; /* its arrays point below; `embedding` may be NULL */
    float scores[MAX_ROOMS];
    float embedding[MAX_EMBEDDING_SIZE]; /* takes no memory until it is written */
};

struct pipeline_tap {
    struct queue *queue;
    struct frame_buffer *filled, *read; /* the capture thread's, and the main thread's */
    atomic_int ticket;
};

struct pipeline {
    struct pipeline_options options;
    bool lossless; /* a replay with --fast */
    struct status *status;
    struct hints *hints; /* NULL when they are off */
    struct listener *listener;

    struct thread capture, worker, publisher;
    struct queue *frames, *events;
    struct frame_buffer *captured, *worked_on;
    struct event *labelled, *hinted, *published;
    struct pipeline_tap taps[TAP_COUNT];

    _Atomic enum pipeline_state state;
    atomic_bool embedding_wanted;
    atomic_llong sequences[TOPIC_COUNT];
    /* Frames that the source gave, and those since labelled, dropped or found damaged. */
    atomic_llong frames_begun, frames_labelled, frames_lost;

    pthread_mutex_t mutex; /* guards the rest */
    struct engine *engine;
    bool failed;
    struct error failure;
};

void *capture_run(void *context);
void *worker_run(void *context);
void *publisher_run(void *context);

struct listener *publisher_listen(const struct pipeline *pipeline, struct error *error);

/* Passes on `*event`, and leaves a blank one there. */
void pipeline_send(struct pipeline *pipeline, struct event **event);

/* `event` is the calling thread's: &pipeline->labelled or &pipeline->hinted. */
void pipeline_publish_pose(struct pipeline *pipeline, struct event **event,
                           const struct frame *frame, const struct location *location);

/* Tells the main thread. The state only ever advances. */
void pipeline_advance(struct pipeline *pipeline, enum pipeline_state state);

/* Keeps the first failure, and winds the pipeline down. */
void pipeline_fail(struct pipeline *pipeline, const struct error *error);

/* The publisher thread's helpers. Times are seconds on CLOCK_MONOTONIC. */

struct audience {
    unsigned embedding_prefixes; /* bit n: someone subscribes to the topic's first n letters */
    bool has_newcomer;           /* to `status` */
    double ready_at;             /* when a subscriber to more than `status` will have settled */
};

/* ZeroMQ keeps whatever subscribers send, without limit, until it is read. */
void audience_listen(struct audience *audience, void *socket);

struct printer {
    struct pipeline *pipeline;
    bool on, has_warned;
    char *rest; /* MAX_MESSAGE_BYTES, for the end of a line that did not fit */
    size_t rest_size;
};

/* Unless this is a --fast replay, a reader that falls behind loses lines, as a subscriber would.
 * `line` has space for a newline after it. */
void printer_write(struct printer *printer, char *line, size_t size);
void printer_flush(struct printer *printer);

struct watchdog {
    double due;
    long long labelled;
};

/* Returns when to call it again. */
double watchdog_feed(struct watchdog *watchdog, const struct pipeline *pipeline, double now);
