/* A model with its recogniser. Each frame holds on to the engine that it was sized for until its
 * label is published, so a new model can take over between any two frames. */
#pragma once

#include "core/base/limits.h"
#include "core/localiser/recogniser.h"

#include <jansson.h>
#include <stdatomic.h>

enum { MAX_EMBEDDING_SIZE = 16384 };

struct engine {
    struct model *model;
    const struct model_summary *summary;
    struct recogniser *recogniser; /* the worker's alone */
    char *quoted_rooms[MAX_ROOMS]; /* as JSON strings */
    atomic_int holders;
};

/* Takes the model, also on failure. A NULL model gives NULL and leaves the error as it is. */
struct engine *engine_new(struct model *model, struct error *error);

/* Both accept NULL, which stands for having no model. */
struct engine *engine_hold(struct engine *engine);
/* Clears the pointer. The last holder frees the engine. */
void engine_release(struct engine **engine);

/* NULL for a negative index. */
const char *engine_room_name(const struct engine *engine, int room);
/* A list of the names; empty without an engine. */
json_t *engine_rooms_json(const struct engine *engine);
/* NULL without an engine. */
const char *engine_id(const struct engine *engine);
