#include "daemon/pipeline/serialiser.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SCORE_DECIMALS = 4, VECTOR_DECIMALS = 5 };

static json_t *keyframe_json(const struct keyframe *keyframe)
{
    return json_pack("{sosIsoso}", "run", json_text(keyframe->run), "frame",
                     (json_int_t)keyframe->frame.number, "stamp",
                     stamp_to_json(keyframe->frame.stamp), "room",
                     json_text(*keyframe->room ? keyframe->room : NULL));
}

void serialiser_add_place_event(json_t *message, const struct event *news)
{
    const struct place_match *match = &news->match;
    if (news->event == HINT_MEMORY_CLEARED) {
        json_put(message, "event", json_text("cleared"));
        return;
    }
    json_put(message, "frame", json_integer(news->frame.number));
    json_put(message, "stamp", stamp_to_json(news->frame.stamp));
    json_put(message, "monotonic", stamp_to_json(news->frame.monotonic));
    if (news->event == HINT_FOUND) {
        json_put(message, "score", json_rounded(match->score, SCORE_DECIMALS));
        json_put(message, "shift", json_rounded(match->shift, SCORE_DECIMALS));
        json_put(message, "inliers", json_integer(match->inliers));
        json_put(message, "match", keyframe_json(&match->keyframe));
    } else {
        json_put(message, "event",
                 json_text(news->event == HINT_KEYFRAME_ADDED ? "added" : "removed"));
        json_put(message, "keyframe", keyframe_json(&match->keyframe));
    }
}

/* A number from -1 to 1, with no needless zeros but the one that shows it to be a real. */
static char *write_fraction(char *out, float value, int decimals)
{
    int unit = 1;
    while (decimals-- > 0)
        unit *= 10;
    int rest = isfinite(value) ? (int)(MIN(fabs(value), 1) * unit + 0.5) : 0;
    out = stpcpy(out, value < 0 && rest ? "-" : "");
    out = stpcpy(out, rest == unit ? "1." : "0.");
    rest %= unit;
    do {
        unit /= 10;
        *out++ = (char)('0' + rest / unit);
        rest %= unit;
    } while (rest);
    return out;
}

static char *write_stamp(char *out, const char *key, int64_t nanoseconds)
{
    struct timespec time = stamp_split(nanoseconds);
    return out + sprintf(out, ",\"%s\":{\"sec\":%" PRId64 ",\"nanosec\":%ld}", key,
                         (int64_t)time.tv_sec, time.tv_nsec);
}

static char *write_name(char *out, const char *lead, const struct engine *engine, int room)
{
    return stpcpy(stpcpy(out, lead), room < 0 ? "null" : engine->quoted_rooms[room]);
}

static char *write_room(char *out, const struct engine *engine, const struct recognition *result)
{
    out = stpcpy(stpcpy(out, ",\"state\":\""), room_state_name(result->state));
    out = write_name(out, "\",\"room\":", engine, result->room);
    out = write_name(out, ",\"best\":", engine, result->best);
    out = write_name(out, ",\"raw\":", engine, result->raw);
    out = write_fraction(stpcpy(out, ",\"confidence\":"), result->confidence, SCORE_DECIMALS);
    out = stpcpy(out, result->changed ? ",\"changed\":true" : ",\"changed\":false");
    out = stpcpy(out, ",\"scores\":{");
    for (int room = 0; engine && room < engine->summary->room_count; room++) {
        out = stpcpy(write_name(out, room ? "," : "", engine, room), ":");
        out = write_fraction(out, result->scores[room], SCORE_DECIMALS);
    }
    return stpcpy(out, "}");
}

static char *write_vector(char *out, const float *vector, int size)
{
    out = stpcpy(out, ",\"vector\":[");
    for (int index = 0; index < size; index++)
        out = write_fraction(stpcpy(out, index ? "," : ""), vector[index], VECTOR_DECIMALS);
    return stpcpy(out, "]");
}

char *serialiser_write_label(char *out, enum topic topic, int64_t sequence,
                             const struct event *news)
{
    const struct engine *engine = news->engine;
    out += sprintf(out, "\"seq\":%" PRId64 ",\"frame\":%" PRId64, sequence, news->frame.number);
    out = write_stamp(out, "stamp", news->frame.stamp);
    out = write_stamp(out, "monotonic", news->frame.monotonic);
    out = topic == TOPIC_ROOM
              ? write_room(out, engine, &news->recognition)
              : write_vector(out, news->recognition.embedding, engine->summary->embedding_size);
    if (!engine)
        return stpcpy(out, ",\"model\":null}");
    return stpcpy(stpcpy(stpcpy(out, ",\"model\":\""), engine_id(engine)), "\"}");
}
