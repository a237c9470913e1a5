#include "daemon/pipeline/serialiser.h"

#include "core/base/numbers.h"
#include "daemon/sockets/json.h"

#include <math.h>
#include <string.h>

enum { SCORE_DECIMALS = 4, VECTOR_DECIMALS = 5, METRE_DECIMALS = 4, RADIAN_DECIMALS = 5 };
enum { COVARIANCE_DECIMALS = 9, SECOND_DECIMALS = 3 };
/* A byte of a name takes at most six as an escape. */
enum { MAX_QUOTED_BYTES = 6 * MAX(MAX_ROOM_NAME_BYTES, MAX_MAP_NAME_BYTES) + 2 };

/* Each writer puts `lead`, such as a comma and a key, before its value. */
static char *write_integer(char *out, const char *lead, int64_t value)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    return stpcpy(stpcpy(out, lead), first);
}

/* With no needless zeros but the one that shows it to be a real; 0 for what is not finite. */
static char *write_real(char *out, const char *lead, double value, int decimals)
{
    int unit = 1;
    while (decimals-- > 0)
        unit *= 10;
    int64_t scaled = isfinite(value) ? (int64_t)(MIN(fabs(value) * unit, 0x1p62) + 0.5) : 0;
    out = write_integer(stpcpy(out, lead), value < 0 && scaled ? "-" : "", scaled / unit);
    *out++ = '.';
    int rest = (int)(scaled % unit);
    do {
        unit /= 10;
        *out++ = (char)('0' + rest / unit);
        rest %= unit;
    } while (rest);
    return out;
}

static char *write_null(char *out, const char *lead)
{
    return stpcpy(stpcpy(out, lead), "null");
}

/* null for an empty one. */
static char *write_name(char *out, const char *lead, const char *name)
{
    json_t *text = *name ? json_text(name) : NULL;
    out = stpcpy(out, lead);
    size_t size = json_dumpb(text, out, MAX_QUOTED_BYTES, JSON_ENCODE_ANY);
    json_decref(text);
    return size ? out + size : write_null(out, "");
}

static char *write_room_name(char *out, const char *lead, const struct engine *engine, int room)
{
    return stpcpy(stpcpy(out, lead), room < 0 ? "null" : engine->quoted_rooms[room]);
}

static char *write_stamp(char *out, const char *lead, int64_t nanoseconds)
{
    struct timespec time = stamp_split(nanoseconds);
    out = write_integer(stpcpy(out, lead), "{\"sec\":", time.tv_sec);
    return stpcpy(write_integer(out, ",\"nanosec\":", time.tv_nsec), "}");
}

static char *write_frame(char *out, int64_t sequence, const struct frame *frame)
{
    out = write_integer(write_integer(out, "\"seq\":", sequence), ",\"frame\":", frame->number);
    out = write_stamp(out, ",\"stamp\":", frame->stamp);
    return write_stamp(out, ",\"monotonic\":", frame->monotonic);
}

static char *write_pose(char *out, const char *lead, struct pose pose)
{
    out = write_real(stpcpy(out, lead), "\"x\":", pose.x, METRE_DECIMALS);
    out = write_real(out, ",\"y\":", pose.y, METRE_DECIMALS);
    return write_real(out, ",\"heading\":", pose.heading, RADIAN_DECIMALS);
}

/* null for one of zeros. Rounding leaves it symmetric. */
static char *write_covariance(char *out, const double c[3][3])
{
    out = stpcpy(out, ",\"covariance\":");
    if (!(c[0][0] + c[1][1] + c[2][2] > 0))
        return write_null(out, "");
    for (int index = 0; index < 9; index++)
        out = write_real(out, index ? "," : "[",
                         (c[index / 3][index % 3] + c[index % 3][index / 3]) / 2,
                         COVARIANCE_DECIMALS);
    return stpcpy(out, "]");
}

static char *write_odometry(char *out, const struct frame *frame, bool is_known)
{
    if (!is_known)
        return write_null(out, ",\"odometry\":");
    out = write_integer(out, ",\"odometry\":{\"epoch\":", frame->odometry_epoch);
    return stpcpy(write_pose(out, ",", frame->odometry), "}");
}

static char *write_model(char *out, const struct engine *engine)
{
    if (!engine)
        return write_null(out, ",\"model\":");
    return stpcpy(stpcpy(stpcpy(out, ",\"model\":\""), engine_id(engine)), "\"");
}

static char *write_room(char *out, const struct engine *engine, const struct recognition *result)
{
    out = stpcpy(stpcpy(out, ",\"state\":\""), room_state_name(result->state));
    out = write_room_name(out, "\",\"room\":", engine, result->room);
    out = write_room_name(out, ",\"best\":", engine, result->best);
    out = write_room_name(out, ",\"raw\":", engine, result->raw);
    out = write_real(out, ",\"confidence\":", result->confidence, SCORE_DECIMALS);
    out = stpcpy(out, result->changed ? ",\"changed\":true" : ",\"changed\":false");
    out = stpcpy(out, ",\"scores\":{");
    for (int room = 0; engine && room < engine->summary->room_count; room++)
        out = write_real(write_room_name(out, room ? "," : "", engine, room), ":",
                         result->scores[room], SCORE_DECIMALS);
    return write_model(stpcpy(out, "}"), engine);
}

char *serialiser_write_location(char *out, const struct location *location)
{
    if (location->located) {
        out = write_name(out, "\"state\":\"located\",\"map\":", location->map);
        out =
            write_covariance(write_pose(out, ",", location->pose.mean), location->pose.covariance);
    } else {
        out = stpcpy(out, "\"state\":\"lost\",\"map\":null,\"x\":null,\"y\":null,\"heading\":null,"
                          "\"covariance\":null");
    }
    out = stpcpy(out, ",\"fix_age\":");
    return isfinite(location->fix_age) ? write_real(out, "", location->fix_age, SECOND_DECIMALS)
                                       : write_null(out, "");
}

static char *write_keyframe(char *out, const char *lead, const struct event *event, const char *run)
{
    const struct keyframe *keyframe = &event->match.keyframe;
    const struct frame *frame = &keyframe->frame;
    out = write_name(stpcpy(out, lead), "{\"run\":", keyframe->run);
    out =
        write_stamp(write_integer(out, ",\"frame\":", frame->number), ",\"stamp\":", frame->stamp);
    out = write_name(out, ",\"room\":", keyframe->room);
    if (frame->has_pose) {
        out = write_pose(write_name(out, ",\"pose\":{\"map\":", frame->map), ",", frame->pose);
        out = stpcpy(write_covariance(out, frame->pose_covariance), "}");
    } else {
        out = write_null(out, ",\"pose\":");
    }
    bool compares = !strcmp(keyframe->run, run) &&
                    frame_odometry_between(frame, &event->frame, &(struct pose){0});
    return stpcpy(write_odometry(out, frame, compares), "}");
}

static char *write_hint(char *out, const struct event *event, const char *run)
{
    const struct place_match *match = &event->match;
    out = write_real(out, ",\"score\":", match->score, SCORE_DECIMALS);
    out = write_real(out, ",\"shift\":", match->shift, SCORE_DECIMALS);
    out = write_integer(out, ",\"inliers\":", match->inliers);
    out = write_keyframe(out, ",\"match\":", event, run);
    out = write_odometry(out, &event->frame, event->frame.has_odometry);
    if (!match->has_relative)
        return write_null(out, ",\"relative\":");
    out = write_pose(out, ",\"relative\":{", match->relative.mean);
    return stpcpy(write_covariance(out, match->relative.covariance), "}");
}

char *serialiser_write_event(char *out, const struct event *event, const char *run)
{
    if (event->topic == TOPIC_KEYFRAME && event->kind == HINT_MEMORY_CLEARED)
        return stpcpy(write_integer(out, "\"seq\":", event->sequence), ",\"event\":\"cleared\"}");
    out = write_frame(out, event->sequence, &event->frame);
    if (event->topic == TOPIC_ROOM)
        out = write_room(out, event->engine, &event->recognition);
    else if (event->topic == TOPIC_POSE)
        out = serialiser_write_location(stpcpy(out, ","), &event->location);
    else if (event->topic == TOPIC_HINT)
        out = write_hint(out, event, run);
    else if (event->kind == HINT_KEYFRAME_ADDED)
        out = write_keyframe(out, ",\"event\":\"added\",\"keyframe\":", event, run);
    else
        out = write_keyframe(out, ",\"event\":\"removed\",\"keyframe\":", event, run);
    return stpcpy(out, "}");
}

char *serialiser_write_embedding(char *out, const struct event *event)
{
    out = stpcpy(write_frame(out, event->embedding_sequence, &event->frame), ",\"vector\":[");
    for (int index = 0; index < event->engine->summary->embedding_size; index++)
        out =
            write_real(out, index ? "," : "", event->recognition.embedding[index], VECTOR_DECIMALS);
    return stpcpy(write_model(stpcpy(out, "]"), event->engine), "}");
}
