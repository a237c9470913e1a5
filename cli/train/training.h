/* The part of `roomctl train` that is the same for named tours and for taught ones. */
#pragma once

#include "core/train/train.h"

#include <jansson.h>

struct train_request {
    struct training training; /* its progress is filled in by train_tours() */
    double fps;               /* 0 if not given */
    const char *rooms;        /* --rooms, or NULL */
    const char *output;       /* -o, or NULL */
    bool json;
};

/* Opens the tours as one and trains on them, with progress on standard error. */
struct model *train_tours(const char *const *names, int count, const struct train_request *request,
                          struct error *error);

/* What --json says of any model that was trained. */
json_t *trained_json(const struct model *model);

/* That the model went to a file, and whether it is poor. */
void show_written(const struct model *model, const char *path);
