/* The hint thread: runs the place memory beside the worker, so that neither matching nor the disk
 * ever delays a live room label. */
#pragma once

#include "core/localiser/revisits.h"

enum hint_event_kind {
    HINT_FOUND,            /* `frame` shows the place of `match` */
    HINT_KEYFRAME_ADDED,   /* `frame` became `keyframe` */
    HINT_KEYFRAME_REMOVED, /* `keyframe` left: to make room for `frame`, or erased */
    HINT_LOCATED,          /* `location` is that of `frame`, by the live keyframes */
    HINT_MEMORY_CLEARED,   /* every keyframe left; no other field is set */
};

/* Valid during the call only. */
struct hint_event {
    enum hint_event_kind kind;
    const struct frame *frame;
    const struct place_match *match;
    const struct keyframe *keyframe;
    const struct location *location;
};

struct hints_options {
    struct places_settings settings;
    const char *path; /* the SQLite file; NULL for a temporary memory, as in a replay */
    const char *run;
    bool lossless; /* --fast: hints_offer() waits rather than let a frame be skipped */
    /* Called by one thread at a time, in the order of frames. It may block when lossless. */
    void (*publish)(void *context, const struct hint_event *event);
    pose_look_up *look_up_pose; /* may be NULL */
    void *context;              /* for both */
};

struct hints_status {
    bool loading;
    int64_t outcomes[PLACE_OUTCOME_COUNT]; /* frames; place_outcome_name() gives the keys */
    int64_t skipped;                       /* frames replaced while the thread was busy */
    struct places_status memory;
};

struct hints;

/* Returns at once: the thread opens and loads the memory. Copies the options' strings. */
struct hints *hints_new(const struct hints_options *options, struct error *error);
/* Finishes the frames already offered, publishing their events, then saves and ends the thread.
 * Only hints_get_status() and hints_free() may follow. Accepts NULL. */
void hints_finish(struct hints *hints);
/* Finishes first, if need be. */
void hints_free(struct hints *hints);

/* From one thread, for every frame, blind ones too. Copies what it needs and allocates nothing. */
void hints_offer(struct hints *hints, const struct sighting *sighting, const struct frame *frame,
                 const struct placement *placement, const char *room);

/* From any thread. Never waits for the disk. */
void hints_get_status(struct hints *hints, struct hints_status *status);

/* From any thread but the hint thread. Waits until the memory is empty, on disk too. */
bool hints_clear(struct hints *hints, struct error *error);
/* The same, for places_change_room(). Publishes the removal of each erased keyframe. */
bool hints_change_room(struct hints *hints, const char *room, const char *new_name, int *keyframes,
                       struct error *error);
