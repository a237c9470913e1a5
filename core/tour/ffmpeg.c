#include "core/tour/ffmpeg.h"

#include "core/base/child.h"
#include "core/base/grow.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Shrinks until the shorter side is at most 480, twice the usual working height. */
#define SHRINK "min(1,480/min(iw,ih))"
static const char filters[] =
    "scale=w='round(iw*" SHRINK ")':h='round(ih*" SHRINK ")':flags=area:out_range=full";

static int spawn(struct ffmpeg *ffmpeg, const char *input, int output)
{
    // clang-format off
    const char *arguments[] = {
        "ffmpeg", "-nostdin", "-loglevel", "error",
        "-protocol_whitelist", "file", /* a playlist in disguise must not reach the network */
        "-i", input, "-map", "0:V:0",
        "-fpsmax", "120", /* files of varying rate may claim 1000 */
        "-vf", filters, "-pix_fmt", "gray", "-f", "yuv4mpegpipe", "-", NULL};
    // clang-format on
    return child_start(&ffmpeg->process, arguments, output, ffmpeg->messages);
}

bool ffmpeg_start(struct ffmpeg *ffmpeg, const char *path, struct error *error)
{
    /* The prefix keeps a name with a colon or a leading dash a file's name. */
    char *input = text_format(error, "file:%s", path);
    if (!input)
        return false;
    int ends[2] = {-1, -1};
    ffmpeg->messages = memfd_create("ffmpeg", MFD_CLOEXEC);
    int failure =
        ffmpeg->messages < 0 || pipe2(ends, O_CLOEXEC) ? errno : spawn(ffmpeg, input, ends[1]);
    free(input);
    close(ends[1]);
    ffmpeg->output = ends[0];
    if (!failure)
        return true;
    close(ffmpeg->output);
    close(ffmpeg->messages);
    return fail(error, "%s: videos are read through ffmpeg, which %s", path,
                failure == ENOENT ? "is not installed (apt install ffmpeg)" : strerror(failure));
}

bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct error *complaint)
{
    close(ffmpeg->output);
    const int status = child_wait(ffmpeg->process);
    char text[512];
    ssize_t size = pread(ffmpeg->messages, text, sizeof text - 1, 0);
    close(ffmpeg->messages);
    text[MAX(size, 0)] = '\0';
    text[strcspn(text, "\n")] = '\0';
    const char *after_address = *text == '[' ? strstr(text, "] ") : NULL;
    fail(complaint, "%s", after_address ? after_address + 2 : text);
    return status == 0;
}
