/* A model judged on tours: by recording, by room and by frame. */
#pragma once

#include "core/score/measures.h"

/* One true room, over all recordings. */
struct room_tally {
    const char *name;
    int frames, raw_right, best_right, named, blind;
    int confused_with, confused; /* the commonest wrong `best` (or NO_ROOM), and its frames */
};

/* Read-only once made. The model and the tour must outlive it. */
struct evaluation {
    const struct model_summary *model;
    const struct tour *tour;
    struct verdict *verdicts; /* one for each frame of the tour */

    int recording_count;
    struct span *spans;
    struct measures *measures, mean;

    int room_count; /* the model's rooms, then those that only the tour has */
    struct room_tally *rooms;
    int *confusion; /* frames, at [truth * model->room_count + best] */
};

struct evaluation *evaluation_new(const struct replay *replay, struct error *error);
void evaluation_free(struct evaluation *evaluation);
