/* What names a keyframe, to the place memory and to its clients. */
#pragma once

#include "core/frame/frame.h"

enum { MAX_RUN_NAME_BYTES = 47 };

/* `run` and `frame.number` together identify it for good, across restarts. */
struct keyframe {
    char run[MAX_RUN_NAME_BYTES + 1];
    struct frame frame;
    char room[MAX_ROOM_NAME_BYTES + 1]; /* as named at the time; empty if none was */
};
