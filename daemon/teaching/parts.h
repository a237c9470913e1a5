/* What teaching.c and requests.c share. Private to daemon/teaching. */
#pragma once

#include "daemon/teaching/recorder.h"
#include "daemon/teaching/teaching.h"

struct teaching {
    const struct settings *settings;
    struct pipeline *pipeline;
    struct source *source;
    const struct models *models;
    struct library library;
    struct recorder *recorder;

    /* `taught_changed` as last worked out, and for which model. */
    bool taught_changed, is_stale;
    uint64_t model;
};

/* Before the tours change. A model of unknown origin is taken to be up to date until then. */
void teaching_note_baseline(struct teaching *teaching);

/* Brings the daemon's status up to date. */
void teaching_report(struct teaching *teaching);
