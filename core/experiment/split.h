/* One draw of the frames to train, validate and test on. */
#pragma once

#include "core/base/arena.h"
#include "core/experiment/experiment.h"

struct frame_list {
    int count;
    int *frames;
};

struct split {
    struct frame_list training, validation;
    struct frame_list tests[MAX_EXPERIMENT_TOURS]; /* in the order of the recordings */
    int test_count;
};

struct draw {
    int recording; /* the one to train on, or ALL_RECORDINGS */
    double fraction;
    int repeat;
};

/* The same seed and draw give the same split, whatever else is in the plan. It lives in `arena`. */
bool split_draw(struct split *split, const struct tour *tour, struct draw draw, uint64_t seed,
                struct arena *arena, struct error *error);
