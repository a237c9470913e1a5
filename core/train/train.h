/* Training: from tours to a model. */
#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"
#include "core/tour/tour.h"

struct training {
    struct recipe recipe;
    double label_fraction; /* the share of each room's frames that keep their label; 1 for all */
    uint64_t seed;
    struct progress progress;
};

/* The same tour and settings give the same model on one machine. A tour with no labels gives a
 * model with no rooms; a tour with a single room is refused. Release with model_free(). */
struct model *train(const struct tour *tour, const struct training *training, struct error *error);
