/* The threads that frames pass through:
 *
 *     source -> capture -> worker -> publisher -> ZeroMQ
 *                  |          `-> hints -^
 *                  `-> taps, for teaching and snapshots
 *
 * These functions are for the main thread. */
#pragma once

#include "daemon/pipeline/engine.h"
#include "daemon/pipeline/queue.h"
#include "daemon/pipeline/status.h"
#include "daemon/settings/settings.h"
#include "daemon/sources/source.h"

/* A frame on its way: the item of the worker's queue and of the taps. */
struct frame_buffer {
    struct frame frame;
    struct image image;
    struct engine *engine; /* for the worker */
    int ticket;            /* from a tap: the one that it was opened with */
};

enum tap {
    TAP_SNAPSHOT, /* what the recogniser sees */
    TAP_TEACHING, /* the whole picture in its true shape, whatever the model */
    TAP_COUNT
};

struct pipeline_options {
    const struct settings *settings;
    struct gate *gate;
    struct source *source;
    struct input *input;
    bool lossless;           /* a replay with --fast */
    const char *places_path; /* NULL for a temporary place memory */
    int doorbell;            /* an eventfd, written when the state changes */
};

enum pipeline_state {
    PIPELINE_WAITING, /* for a subscriber */
    PIPELINE_READY,   /* for pipeline_start() */
    PIPELINE_RUNNING,
    PIPELINE_OVER, /* the source ended, or something failed */
};

struct pipeline;

/* Binds the publishing socket. What the options point to must outlive the pipeline. */
struct pipeline *pipeline_new(const struct pipeline_options *options, struct error *error);
/* Starts the status messages, and later the frames. */
bool pipeline_open(struct pipeline *pipeline, struct error *error);
bool pipeline_start(struct pipeline *pipeline, struct error *error);
enum pipeline_state pipeline_state(struct pipeline *pipeline);
/* Publishes what is under way and ends the threads. False if one had failed. Subscribers then get
 * `linger` seconds to take their last messages, during gate_free(). */
bool pipeline_stop(struct pipeline *pipeline, double linger, struct error *error);
void pipeline_free(struct pipeline *pipeline);

/* From the next frame on. Takes the caller's hold. */
void pipeline_set_engine(struct pipeline *pipeline, struct engine *engine);
/* Valid until the next is set. */
const struct engine *pipeline_engine(const struct pipeline *pipeline);

/* Frames flow to a tap while its ticket is not 0. */
void pipeline_set_tap(struct pipeline *pipeline, enum tap tap, int ticket);
/* The next frame of the present ticket, valid until the next call; or NULL. */
const struct frame_buffer *pipeline_read_tap(struct pipeline *pipeline, enum tap tap);
/* As queue_doorbell(). */
int pipeline_tap_doorbell(struct pipeline *pipeline, enum tap tap);

struct status *pipeline_status(struct pipeline *pipeline);
const struct listener *pipeline_listener(const struct pipeline *pipeline);
bool pipeline_clear_places(struct pipeline *pipeline, struct error *error);
/* Deletes a room's keyframes from the place memory that is open, if one is. */
bool pipeline_erase_room(struct pipeline *pipeline, const char *room, int *keyframes,
                         struct error *error);
