#include "daemon/pipeline/serialiser.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SCORE_DECIMALS = 4, VECTOR_DECIMALS = 5 };

static json_t *pose_json(const struct frame *frame)
{
    if (!frame->has_pose)
        return json_null();
    struct uncertain_pose pose = {.mean = frame->pose};
    memcpy(pose.covariance, frame->pose_covariance, sizeof pose.covariance);
    json_t *object = json_pack("{so}", "map", json_name(frame->map));
    json_put_pose(object, &pose);
    return object;
}

static json_t *odometry_json(const struct frame *frame)
{
    if (!frame->has_odometry)
        return json_null();
    json_t *object = json_pack("{sI}", "epoch", (json_int_t)frame->odometry_epoch);
    json_put_pose(object, &(struct uncertain_pose){.mean = frame->odometry});
    json_object_del(object, "covariance");
    return object;
}

static json_t *keyframe_json(const struct keyframe *keyframe, const struct frame *now,
                             const char *run)
{
    bool compares = !strcmp(keyframe->run, run) &&
                    frame_odometry_between(&keyframe->frame, now, &(struct pose){0});
    return json_pack("{sosIsosososo}", "run", json_text(keyframe->run), "frame",
                     (json_int_t)keyframe->frame.number, "stamp",
                     stamp_to_json(keyframe->frame.stamp), "room", json_name(keyframe->room),
                     "pose", pose_json(&keyframe->frame), "odometry",
                     compares ? odometry_json(&keyframe->frame) : json_null());
}

static void add_hint(json_t *message, const struct event *event, const char *run)
{
    const struct place_match *match = &event->match;
    json_t *relative = match->has_relative ? json_object() : json_null();
    if (match->has_relative)
        json_put_pose(relative, &match->relative);
    json_put(message, "score", json_rounded(match->score, SCORE_DECIMALS));
    json_put(message, "shift", json_rounded(match->shift, SCORE_DECIMALS));
    json_put(message, "inliers", json_integer(match->inliers));
    json_put(message, "match", keyframe_json(&match->keyframe, &event->frame, run));
    json_put(message, "odometry", odometry_json(&event->frame));
    json_put(message, "relative", relative);
}

json_t *serialiser_fields(const struct event *event, const char *run)
{
    json_t *message = json_pack("{sI}", "seq", (json_int_t)event->sequence);
    if (event->topic == TOPIC_KEYFRAME && event->kind == HINT_MEMORY_CLEARED) {
        json_put(message, "event", json_text("cleared"));
        return message;
    }
    json_put(message, "frame", json_integer(event->frame.number));
    json_put(message, "stamp", stamp_to_json(event->frame.stamp));
    json_put(message, "monotonic", stamp_to_json(event->frame.monotonic));
    if (event->topic == TOPIC_POSE) {
        json_put_location(message, &event->location);
    } else if (event->topic == TOPIC_HINT) {
        add_hint(message, event, run);
    } else {
        json_put(message, "event",
                 json_text(event->kind == HINT_KEYFRAME_ADDED ? "added" : "removed"));
        json_put(message, "keyframe", keyframe_json(&event->match.keyframe, &event->frame, run));
    }
    return message;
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

static char *write_frame(char *out, int64_t sequence, const struct frame *frame)
{
    out += sprintf(out, "\"seq\":%" PRId64 ",\"frame\":%" PRId64, sequence, frame->number);
    return write_stamp(write_stamp(out, "stamp", frame->stamp), "monotonic", frame->monotonic);
}

static char *write_model(char *out, const struct engine *engine)
{
    if (!engine)
        return stpcpy(out, ",\"model\":null}");
    return stpcpy(stpcpy(stpcpy(out, ",\"model\":\""), engine_id(engine)), "\"}");
}

char *serialiser_write_room(char *out, const struct event *event)
{
    const struct engine *engine = event->engine;
    const struct recognition *result = &event->recognition;
    out = write_frame(out, event->sequence, &event->frame);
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
    return write_model(stpcpy(out, "}"), engine);
}

char *serialiser_write_embedding(char *out, const struct event *event)
{
    out = stpcpy(write_frame(out, event->embedding_sequence, &event->frame), ",\"vector\":[");
    for (int index = 0; index < event->engine->summary->embedding_size; index++)
        out = write_fraction(stpcpy(out, index ? "," : ""), event->recognition.embedding[index],
                             VECTOR_DECIMALS);
    return write_model(stpcpy(out, "]"), event->engine);
}
