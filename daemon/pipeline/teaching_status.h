/* Teaching's part of a status message. It holds no pointers, so another thread may keep a copy. */
#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

#include <jansson.h>

enum recording_state {
    RECORDING_NONE,
    RECORDING_RUNNING,
    RECORDING_STOPPED,
    RECORDING_OUT_OF_TIME,
    RECORDING_OVER_QUOTA,
    RECORDING_FAILED,
};

/* The recording of one room, or of an unnamed drive. */
struct recording {
    enum recording_state state;
    char room[MAX_ROOM_NAME_BYTES + 1], tour[MAX_ROOM_NAME_BYTES + 1];
    int frames, blind, duplicates;
    double deadline;    /* on CLOCK_MONOTONIC */
    struct error cause; /* why it broke off; else empty */
};

struct teaching_status {
    struct recording recording; /* the present one, or the last */
    bool taught_changed;        /* since the running model was trained */
};

/* As `teaching` in a status. */
json_t *recording_json(const struct recording *recording);

/* Adds `teaching`, `last_recording` and `taught_changed`. */
void teaching_status_add_fields(const struct teaching_status *status, json_t *message);
