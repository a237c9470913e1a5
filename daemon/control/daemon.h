/* The daemon's parts, and the main thread that serves requests and signals between them. */
#pragma once

#include "daemon/control/snapshots.h"
#include "daemon/pipeline/models.h"
#include "daemon/teaching/teaching.h"

struct daemon {
    struct settings *settings;
    int doorbell; /* rung by signals and by the pipeline */
    struct gate *gate;
    struct listener *control;
    struct source *source;
    struct input *input;
    struct state state;
    char places_path[PATH_MAX];
    struct pipeline *pipeline;
    struct models models;
    struct teaching *teaching;
    struct snapshots snapshots;
};

/* Until a signal stops it or the source ends. A replay may change the default endpoints. */
bool daemon_run(struct settings *settings, struct error *error);

/* Validates the settings and the model, and prints them. Safe beside a running daemon. */
bool daemon_check(const struct settings *settings, struct error *error);
