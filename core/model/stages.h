/* The inside of a model, for the code that trains, stores and runs it. */
#pragma once

#include "core/features/projection.h"
#include "core/model/model.h"
#include "core/rooms/classifier.h"
#include "core/rooms/room_filter.h"

struct model {
    struct model_summary summary;
    struct vocabulary vocabularies[MAX_SCALES];
    struct projection projection;
    struct classifier classifier;
    struct hmm hmm;
    struct confidence_model calibration;
    uint64_t *fingerprints; /* of the training frames, sorted */
    uint8_t *file;          /* the arrays above point into it */
    struct arena arena;
};

/* A model of its own, with the stages of `draft`, whose arrays may lie anywhere. */
struct model *model_assemble(const struct model *draft, struct error *error);

uint64_t frame_fingerprint(const struct image *frame);
int compare_fingerprints(const void *a, const void *b);
