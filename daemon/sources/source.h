/* Where frames come from: a V4L2 camera, a tour, `sim`, a Y4M file, `-` or `zmq:ENDPOINT`.
 *
 * One thread calls source_next(), then source_read_view(), and source_read() if it wants more.
 * They are separate so that the size and aspect can be chosen after the wait, during which the
 * model may have changed, and so that a frame is converted only if it is used. */
#pragma once

#include "core/image/camera_setup.h"
#include "devices/state.h"

struct gate;

struct source_settings {
    const char *name;
    double fps;
    bool fast;    /* replay without waiting, and skip no frame for being late */
    int rotation; /* 0, 90, 180 or 270: degrees clockwise that turn the picture upright */
    /* Optional, for a camera: "640x480", "MJPG" or both, in place of roomd's own choice. */
    const char *mode;
    /* Optional, as camera_setup_change() takes them. Where given, they overrule the model's. */
    const char *mount, *crop;
    double frozen_after; /* the patience of freeze_step(); 0 turns that check off */
    struct gate *gate;   /* binds `zmq:`; it must outlive the source */
    /* Optional. Hears each change of condition once, on the thread that reads. `priority` is one
     * of syslog's. */
    void (*log)(int priority, const char *message);
};

enum source_result {
    SOURCE_FRAME,
    SOURCE_DAMAGED, /* only from reading: the frame is damaged or frozen; go on to the next */
    SOURCE_ENDED,   /* a finite source is over, or source_stop() was called */
    SOURCE_FAILED,  /* for good, with an error; cameras and `zmq:` keep trying instead */
};

struct source_status {
    enum source_state state;
    char advice[sizeof(struct error)]; /* what is wrong and what to do; empty when all is well */
    char mode[96];                     /* "640x480 YUYV at 5 fps"; may be empty */
    struct camera_setup camera;        /* in use: the settings', or else the model's */
    uint64_t late;                     /* frames that were due but too old to use */
    uint64_t damaged;                  /* frames that were flagged, cut off or malformed */
};

struct source;

/* Checks the settings as far as that takes no device or socket from a running daemon. */
bool source_check(const struct source_settings *settings, struct error *error);

/* A camera need not be there yet: any name under /dev is waited for. */
struct source *source_open(const struct source_settings *settings, struct error *error);
void source_free(struct source *source);

/* Whether frames show the present (a camera, `zmq:`, a pipe) and not a replay. With `fast`, only a
 * camera is live. */
bool source_is_live(const struct source *source);

/* Whether it is live standard input, which may be a camera or a recording. */
bool source_may_be_recording(const struct source *source);

/* Blocks until the next frame is due. */
enum source_result source_next(struct source *source, struct frame *frame, struct error *error);

/* Fits the part of that frame that the pipeline looks at to `target`, and fills in frame->camera.
 * The frame's odometry must be filled in already.
 * `trained` and `aspect` are the model's, or NULL and 0. */
enum source_result source_read_view(struct source *source, const struct camera_setup *trained,
                                    double aspect, const struct image *target, struct frame *frame,
                                    struct error *error);

/* Fits that frame, upright and uncropped, to `target` as image_fit() does: `aspect` 0 gives the
 * whole view. */
enum source_result source_read(struct source *source, double aspect, const struct image *target,
                               struct error *error);

/* From any thread: makes source_next() return SOURCE_ENDED, at once and from then on. */
void source_stop(struct source *source);

/* From any thread. */
void source_status(struct source *source, struct source_status *status);

/* "ok", "absent" and so on: the `camera` field of a status message. */
const char *source_state_name(enum source_state state);
