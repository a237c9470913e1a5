/* ffmpeg as a child process that turns a video file into grey Y4M. Private to core/tour. */
#pragma once

#include "core/base/error.h"

#include <sys/types.h>

struct ffmpeg {
    pid_t process;
    int output, messages;
};

bool ffmpeg_start(struct ffmpeg *ffmpeg, const char *path, struct error *error);

/* Closes the output, waits, and says whether it succeeded. `complaint` gets ffmpeg's first error
 * message, or "": it can succeed on a damaged file. */
bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct error *complaint);
