/* Between source.c and each kind of source. */
#pragma once

#include "core/tour/thinner.h"
#include "daemon/sources/condition.h"
#include "daemon/sources/freeze.h"

#include <stdatomic.h>

#define PUSHED_PREFIX "zmq:"

struct source {
    const struct source_kind *kind;
    void *self; /* the kind's own state, zeroed before open() */
    struct source_settings settings;
    bool has_own_mount, has_own_crop; /* from the settings, which overrule the model */
    bool is_live;                     /* set by open() */
    struct condition condition;

    struct thinner thinner;
    bool frame_is_owed; /* the last due frame was damaged, so the next takes its place */

    struct freeze_detector freeze;
    bool is_simulated; /* known to come from a simulator, which may have no noise */

    atomic_bool is_stopped;
    int stop_descriptor;   /* readable once stopped */
    struct image unturned; /* the picture before rotation */
};

/* A kind gives pictures as the camera was held; source.c turns them, and counts damaged ones. */
struct source_kind {
    size_t size;
    bool (*open)(struct source *source, struct error *error);
    void (*close)(struct source *source); /* also after open() failed */
    enum source_result (*next)(struct source *source, struct frame *frame, struct error *error);
    /* SOURCE_DAMAGED sets the error too. */
    enum source_result (*read)(struct source *source, double aspect, const struct image *target,
                               struct error *error);
};

extern const struct source_kind camera_kind, pushed_kind, tour_kind, video_kind;

/* Call once for every sound frame, in order. */
bool source_frame_is_due(struct source *source, double seconds);

/* Counts a frame that cannot be used. */
void source_note_damage(struct source *source, const char *cause);

/* Waits until `descriptor` (-1 for none) has input or an error, or the time is up. False if the
 * source was stopped. */
bool source_wait(struct source *source, int descriptor, double seconds);

/* Sets both stamps of a frame that was captured `age` nanoseconds ago. */
void source_stamp_frame(struct frame *frame, int64_t age);
