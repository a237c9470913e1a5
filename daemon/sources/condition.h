/* How a source is doing: kept for status messages, and logged once for each change. */
#pragma once

#include "daemon/sources/source.h"

#include <pthread.h>

/* One thread reports; any may call condition_get(). */
struct condition {
    pthread_mutex_t lock;
    struct source_status status;
    const char *name;
    void (*log)(int priority, const char *message);
    double silence_limit; /* seconds without a frame that mean a stall; 0 for no limit */
    double last_frame;    /* when; under the lock */
    unsigned logged;      /* a bit for each state logged since all was last well */
    int relapses;         /* in a row, each soon after a recovery */
    double well_since;    /* monotonic seconds */
    double damaged_since; /* the first of an unbroken run of damaged frames; 0 if none */
    double damage_logged; /* when; 0 if never */
};

/* `name` must outlive it. */
void condition_start(struct condition *condition, const char *name,
                     void (*log)(int priority, const char *message));
void condition_get(struct condition *condition, struct source_status *status);

void condition_set_mode(struct condition *condition, const char *mode);
void condition_set_camera(struct condition *condition, const struct camera_setup *camera);
void condition_trouble(struct condition *condition, enum source_state state, const char *advice);

void condition_good_frame(struct condition *condition);
void condition_late_frame(struct condition *condition);
/* The source turns faulty once it has given nothing else for `patience` seconds. */
void condition_damaged_frame(struct condition *condition, const char *cause, double patience);
