#include "daemon/pipeline/engine.h"

#include <malloc.h>
#include <stdlib.h>

struct engine *engine_new(struct model *model, struct error *error)
{
    struct engine *engine = model ? allocate(1, sizeof *engine, error) : NULL;
    if (!engine) {
        model_free(model);
        return NULL;
    }
    *engine = (struct engine){.model = model, .summary = model_summary(model), .holders = 1};
    if (engine->summary->embedding_size > MAX_EMBEDDING_SIZE)
        fail(error, "the model has %d components; roomd runs at most %d",
             engine->summary->embedding_size, MAX_EMBEDDING_SIZE);
    else
        engine->recogniser = recogniser_new(model, error);
    if (!engine->recogniser)
        engine_release(&engine);
    return engine;
}

struct engine *engine_hold(struct engine *engine)
{
    if (engine)
        engine->holders++;
    return engine;
}

void engine_release(struct engine **engine)
{
    struct engine *held = *engine;
    *engine = NULL;
    if (!held || --held->holders)
        return;
    recogniser_free(held->recogniser);
    model_free(held->model);
    free(held);
    malloc_trim(0); /* or the resident size would stay that of two models */
}

const char *engine_room_name(const struct engine *engine, int room)
{
    return room < 0 ? NULL : engine->summary->rooms[room].name;
}

const char *engine_id(const struct engine *engine)
{
    return engine ? engine->summary->id : NULL;
}
