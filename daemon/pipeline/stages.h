/* What the pipeline's threads share. */
#pragma once

#include "core/base/thread.h"
#include "daemon/pipeline/hints.h"
#include "daemon/pipeline/pipeline.h"
#include "wire/message.h"

enum { EVENT_CAPACITY = 128 };

/* What the worker and the hint thread hand to the publisher. */
struct event {
    enum topic topic; /* TOPIC_ROOM, TOPIC_HINT or TOPIC_KEYFRAME */
    struct frame frame;

    enum hint_event_kind event;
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
    struct queue *views, *events;
    struct frame_buffer *captured, *worked_on;
    struct event *labelled, *hinted, *published;
    struct pipeline_tap taps[TAP_COUNT];

    _Atomic enum pipeline_state state;
    atomic_bool embedding_wanted;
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

/* Passes on `*news`, and leaves a blank one there. */
void pipeline_send(struct pipeline *pipeline, struct event **news);

/* Tells the main thread. The state only ever advances. */
void pipeline_advance(struct pipeline *pipeline, enum pipeline_state state);

/* Keeps the first failure, and winds the pipeline down. */
void pipeline_fail(struct pipeline *pipeline, const struct error *error);
