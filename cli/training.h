/* The part of `roomctl train` that is the same for named tours and for taught ones. */
#pragma once

#include "core/train/train.h"

struct train_request {
    struct training training; /* its progress is filled in by train_tours() */
    double fps;
    const char *output; /* -o, or NULL */
    bool json;
};

/* Opens the tours as one and trains on them, with progress on standard error. */
struct model *train_tours(const char *const *names, int count, const struct train_request *request,
                          struct error *error);
