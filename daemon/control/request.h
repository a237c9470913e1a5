/* Reading a control request. docs/messages.md describes the protocol. */
#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

enum request_kind {
    REQUEST_STATUS,
    REQUEST_SNAPSHOT,
    REQUEST_RELOAD,
    REQUEST_INSTALL,
    REQUEST_ROLLBACK,
    REQUEST_TEACH,
    REQUEST_TEACH_STOP,
    REQUEST_TAUGHT,
    REQUEST_RENAME_ROOM,
    REQUEST_REMOVE_ROOM,
    REQUEST_RENAME_TOUR,
    REQUEST_REMOVE_TOUR,
    REQUEST_CLEAR_PLACES,
    REQUEST_KIND_COUNT
};

struct request {
    enum request_kind kind;
    /* Clean, as room_name_clean() leaves them. `name` is the room or the tour. */
    char name[MAX_ROOM_NAME_BYTES + 1], to[MAX_ROOM_NAME_BYTES + 1];
    double seconds;
    bool png;
};

/* Takes any bytes. */
bool request_parse(struct request *request, const void *bytes, size_t size, struct error *error);
