#include "daemon/pipeline/engine.h"

#include "daemon/sockets/json.h"

#include <malloc.h>
#include <stdlib.h>

static bool quote_rooms(struct engine *engine, struct error *error)
{
    for (int room = 0; room < engine->summary->room_count; room++) {
        json_t *name = json_text(engine_room_name(engine, room));
        engine->quoted_rooms[room] = json_dumps(name, JSON_ENCODE_ANY);
        json_decref(name);
        if (!engine->quoted_rooms[room])
            return fail(error, "out of memory");
    }
    return true;
}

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
    else if (quote_rooms(engine, error))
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
    for (int room = 0; room < held->summary->room_count; room++)
        free(held->quoted_rooms[room]);
    recogniser_free(held->recogniser);
    model_free(held->model);
    free(held);
    malloc_trim(0); /* or the resident size would stay that of two models */
}

const char *engine_room_name(const struct engine *engine, int room)
{
    return room < 0 ? NULL : engine->summary->rooms[room].name;
}

json_t *engine_rooms_json(const struct engine *engine)
{
    json_t *rooms = json_array();
    for (int room = 0; engine && room < engine->summary->room_count; room++)
        json_array_append_new(rooms, json_text(engine_room_name(engine, room)));
    return rooms;
}

const char *engine_id(const struct engine *engine)
{
    return engine ? engine->summary->id : NULL;
}
