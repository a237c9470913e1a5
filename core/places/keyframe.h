/* What names a keyframe, to the place memory and to its clients. */
#pragma once

#include "core/base/limits.h"

#include <stdint.h>

enum { MAX_RUN_NAME_BYTES = 47 };

/* `run` and `frame` together identify it for good, across restarts. */
struct keyframe {
    char run[MAX_RUN_NAME_BYTES + 1];
    int64_t frame;
    int64_t stamp;                      /* wall-clock nanoseconds: reported, never used to decide */
    char room[MAX_ROOM_NAME_BYTES + 1]; /* as named at the time; empty if none was */
};
