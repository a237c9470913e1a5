#include "wire/message.h"

#include "core/base/clock.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

const char *topic_name(enum topic topic)
{
    static const char *const names[TOPIC_COUNT] = {
        [TOPIC_ROOM] = "room",         [TOPIC_STATUS] = "status",       [TOPIC_HINT] = "hint",
        [TOPIC_KEYFRAME] = "keyframe", [TOPIC_EMBEDDING] = "embedding", [TOPIC_POSE] = "pose",
    };
    return names[topic];
}

bool topic_subscribe(void *socket, enum topic topic, struct error *error)
{
    /* Subscriptions are prefixes: the space keeps "room" from matching a later "rooms". */
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, "%s ", topic_name(topic));
    return !zmq_setsockopt(socket, ZMQ_SUBSCRIBE, prefix, length) ||
           fail(error, "cannot subscribe: %s", zmq_strerror(errno));
}

bool message_split(const void *bytes, size_t size, struct message *message)
{
    const char *text = bytes;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        size_t length = strlen(topic_name(topic));
        if (size > length && text[length] == ' ' && !memcmp(text, topic_name(topic), length)) {
            *message = (struct message){topic, text + length + 1, size - length - 1};
            return true;
        }
    }
    return false;
}

json_t *protocol_parse(const void *text, size_t size, struct error *error)
{
    json_error_t cause;
    json_t *object = json_loadb(text, size, JSON_REJECT_DUPLICATES, &cause);
    const json_t *version = json_object_get(object, "v");
    if (!object)
        fail(error, "not valid JSON, at byte %d", cause.position);
    else if (!json_is_integer(version))
        fail(error, "expected a JSON object with \"v\": %d", PROTOCOL_VERSION);
    else if (json_integer_value(version) != PROTOCOL_VERSION)
        fail(error, "protocol version %lld, but this release of roomd speaks version %d",
             (long long)json_integer_value(version), PROTOCOL_VERSION);
    else
        return object;
    json_decref(object);
    return NULL;
}

json_t *message_parse(const struct message *message, struct error *error)
{
    json_t *object = protocol_parse(message->json, message->json_size, error);
    if (!object)
        fail(error, "a '%s' message: %s", topic_name(message->topic), error->message);
    return object;
}

double frame_lifetime(double fps)
{
    return fmax(2, fps > 0 ? 3 / fps : 0);
}

struct timespec stamp_split(int64_t nanoseconds)
{
    int64_t rest = nanoseconds % NANOSECONDS_PER_SECOND;
    return (struct timespec){nanoseconds / NANOSECONDS_PER_SECOND - (rest < 0),
                             rest < 0 ? rest + NANOSECONDS_PER_SECOND : rest};
}

json_t *stamp_to_json(int64_t nanoseconds)
{
    struct timespec time = stamp_split(nanoseconds);
    return json_pack("{sIsI}", "sec", (json_int_t)time.tv_sec, "nanosec", (json_int_t)time.tv_nsec);
}

bool stamp_from_json(const json_t *stamp, int64_t *nanoseconds)
{
    const json_t *seconds = json_object_get(stamp, "sec"),
                 *rest = json_object_get(stamp, "nanosec");
    return json_is_integer(seconds) && json_is_integer(rest) &&
           !__builtin_mul_overflow(json_integer_value(seconds), NANOSECONDS_PER_SECOND,
                                   nanoseconds) &&
           !__builtin_add_overflow(*nanoseconds, json_integer_value(rest), nanoseconds);
}
