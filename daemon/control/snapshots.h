/* Clients that wait for the next picture. Frames are copied and encoded only while one does. */
#pragma once

#include "daemon/control/caller.h"
#include "daemon/pipeline/pipeline.h"

enum { MAX_WAITERS = 32 };

struct snapshots {
    struct pipeline *pipeline;
    struct source *source;
    void *socket;
    double patience; /* seconds */
    int ticket, count;
    struct waiter {
        struct caller caller;
        bool png;
        double deadline;
    } waiting[MAX_WAITERS]; /* oldest first */
};

bool snapshots_add(struct snapshots *snapshots, const struct caller *caller, bool png,
                   struct error *error);

/* Answers whom it can. Call it again once the tap rings, or after the seconds returned. */
double snapshots_serve(struct snapshots *snapshots);

/* Refuses all who still wait. */
void snapshots_dismiss(struct snapshots *snapshots);
