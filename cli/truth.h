/* Scores a daemon's messages against the tour that it replays. */
#pragma once

#include "core/tour/tour.h"

#include <jansson.h>
#include <stdio.h>

struct truth {
    struct tour *tour; /* NULL if there is none: nothing is then known or counted */
    int labelled, best_right, named, named_right;
    int posed, located;
    double *errors; /* of the located frames */
};

bool truth_open(struct truth *truth, const char *name, struct error *error);
void truth_close(struct truth *truth);

/* Counts a `room` message. Returns its frame's true room, or NULL. */
const char *truth_score_room(struct truth *truth, const json_t *label);

/* Counts a `pose` message. Returns its frame if that has a true pose, or NULL. */
const struct frame *truth_score_pose(struct truth *truth, const json_t *pose);

/* Metres from a located `pose` message to the truth; infinite in another map. */
double truth_distance(const struct frame *frame, const json_t *pose);

void truth_show_score(struct truth *truth, FILE *out);
