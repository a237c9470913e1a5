/* The arguments of a teaching request, checked. */
#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

#include <jansson.h>
#include <stdint.h>

enum argument {
    ARGUMENT_ROOM = 1 << 0,
    ARGUMENT_TOUR = 1 << 1,
    ARGUMENT_TO = 1 << 2,
    ARGUMENT_STRETCH = 1 << 3,
    ARGUMENT_FIRST = 1 << 4,
    ARGUMENT_LAST = 1 << 5,
    ARGUMENT_FRAME = 1 << 6,
    ARGUMENT_SECONDS = 1 << 7,
    ARGUMENT_MERGE = 1 << 8,
    ARGUMENT_REVISION = 1 << 9,
    ARGUMENT_MODEL = 1 << 10,
};

/* Those that were not given are zero. */
struct arguments {
    unsigned given;
    char room[MAX_ROOM_NAME_BYTES + 1], tour[MAX_ROOM_NAME_BYTES + 1], to[MAX_ROOM_NAME_BYTES + 1];
    int stretch, first, last, frame;
    double seconds;
    bool merge;
    uint64_t revision, model;
};

/* `needed` and `optional` are sets of enum argument. Any other key is refused. */
bool arguments_read(struct arguments *arguments, json_t *request, unsigned needed,
                    unsigned optional, struct error *error);
