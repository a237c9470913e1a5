#include "daemon/pipeline/fields.h"

#include "daemon/json.h"

enum { SCORE_DECIMALS = 4, VECTOR_DECIMALS = 5 };

static void add_frame(json_t *message, const struct source_frame *frame)
{
    json_put(message, "frame", json_integer(frame->number));
    json_put(message, "stamp", stamp_to_json(frame->stamp));
    json_put(message, "monotonic", stamp_to_json(frame->monotonic));
}

static void add_room(json_t *message, const struct engine *engine, const struct recognition *result)
{
    json_t *scores = json_object();
    for (int room = 0; engine && room < engine->summary->room_count; room++)
        json_object_set_new(scores, engine_room_name(engine, room),
                            json_rounded(result->scores[room], SCORE_DECIMALS));
    json_put(message, "state", json_words(room_state_name(result->state)));
    json_put(message, "room", json_words(engine_room_name(engine, result->room)));
    json_put(message, "best", json_words(engine_room_name(engine, result->best)));
    json_put(message, "raw", json_words(engine_room_name(engine, result->raw)));
    json_put(message, "confidence", json_rounded(result->confidence, SCORE_DECIMALS));
    json_put(message, "changed", json_boolean(result->changed));
    json_put(message, "scores", scores);
    json_put(message, "model", json_words(engine_id(engine)));
}

static void add_embedding(json_t *message, const struct engine *engine, const float *embedding)
{
    json_t *vector = json_array();
    for (int index = 0; index < engine->summary->embedding_size; index++)
        json_array_append_new(vector, json_rounded(embedding[index], VECTOR_DECIMALS));
    json_put(message, "model", json_words(engine_id(engine)));
    json_put(message, "vector", vector);
}

static json_t *keyframe_json(const struct keyframe *keyframe)
{
    return json_pack("{sosIsoso}", "run", json_words(keyframe->run), "frame",
                     (json_int_t)keyframe->frame, "stamp", stamp_to_json(keyframe->stamp), "room",
                     json_words(*keyframe->room ? keyframe->room : NULL));
}

static void add_hint(json_t *message, const struct place_match *match)
{
    json_put(message, "score", json_rounded(match->score, SCORE_DECIMALS));
    json_put(message, "shift", json_rounded(match->shift, SCORE_DECIMALS));
    json_put(message, "inliers", json_integer(match->inliers));
    json_put(message, "match", keyframe_json(&match->keyframe));
}

void fields_add(json_t *message, enum topic topic, const struct news *news)
{
    if (topic == TOPIC_KEYFRAME && news->event == HINT_MEMORY_CLEARED) {
        json_put(message, "event", json_words("cleared"));
        return;
    }
    add_frame(message, &news->frame);
    if (topic == TOPIC_ROOM) {
        add_room(message, news->engine, &news->recognition);
    } else if (topic == TOPIC_EMBEDDING) {
        add_embedding(message, news->engine, news->recognition.embedding);
    } else if (topic == TOPIC_HINT) {
        add_hint(message, &news->match);
    } else {
        json_put(message, "event",
                 json_words(news->event == HINT_KEYFRAME_ADDED ? "added" : "removed"));
        json_put(message, "keyframe", keyframe_json(&news->match.keyframe));
    }
}
