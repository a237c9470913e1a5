/* Published messages: one ZeroMQ frame of a topic, a space and a line of JSON. docs/messages.md
 * has the fields. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <time.h>

enum { PROTOCOL_VERSION = 1, MAX_MESSAGE_BYTES = 1 << 20 };

enum topic {
    TOPIC_ROOM,
    TOPIC_STATUS,
    TOPIC_HINT,
    TOPIC_KEYFRAME,
    TOPIC_EMBEDDING,
    TOPIC_POSE,
    TOPIC_COUNT
};

const char *topic_name(enum topic topic);

/* Subscribes a SUB socket to exactly that topic. */
bool topic_subscribe(void *socket, enum topic topic, struct error *error);

/* Points into the bytes that it was split from; `json` has no terminating NUL. */
struct message {
    enum topic topic;
    const char *json;
    size_t json_size;
};

/* False for a topic that this release does not know, which a client should skip. */
bool message_split(const void *bytes, size_t size, struct message *message);

/* The JSON object, to json_decref(). Fails on any other version of the protocol. */
json_t *message_parse(const struct message *message, struct error *error);

/* The same for any text of the protocol, such as a control request or reply. */
json_t *protocol_parse(const void *text, size_t size, struct error *error);

/* The seconds for which a frame's room and pose count as the present ones. `fps` may be 0. */
double frame_lifetime(double fps);

/* Times travel as {"sec": 1798900000, "nanosec": 200000000}. */
struct timespec stamp_split(int64_t nanoseconds);
json_t *stamp_to_json(int64_t nanoseconds);
bool stamp_from_json(const json_t *stamp, int64_t *nanoseconds);
