/* What the robot tells roomd on the input socket: odometry, its own pose, and the map's name. Each
 * is one frame of a kind, a space and JSON. docs/messages.md has the fields. */
#pragma once

#include "core/base/error.h"
#include "core/frame/pose.h"

#include <stdint.h>

enum { MAX_READING_BYTES = 4096 };

enum reading_kind { READING_MAP, READING_ODOMETRY, READING_POSE, READING_KIND_COUNT };

struct reading {
    enum reading_kind kind;
    int64_t stamp;              /* nanoseconds, on the clock that stamps the frames */
    struct uncertain_pose pose; /* a covariance of zeros is one that was not given */
    char map[MAX_MAP_NAME_BYTES + 1];
};

const char *reading_kind_name(enum reading_kind kind);

/* Takes any bytes. */
bool reading_parse(struct reading *reading, const void *bytes, size_t size, struct error *error);

/* Returns the size; 0 if a number is not finite, or the name is not UTF-8. */
size_t reading_write(const struct reading *reading, char text[MAX_READING_BYTES]);
