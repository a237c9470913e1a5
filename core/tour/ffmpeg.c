#include "core/tour/ffmpeg.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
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
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ffmpeg->messages, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    int failure = posix_spawnp(&ffmpeg->process, arguments[0], &actions, &attributes,
                               (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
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
    int status = -1;
    while (waitpid(ffmpeg->process, &status, 0) < 0 && errno == EINTR)
        continue;
    char text[512];
    ssize_t size = pread(ffmpeg->messages, text, sizeof text - 1, 0);
    close(ffmpeg->messages);
    text[MAX(size, 0)] = '\0';
    text[strcspn(text, "\n")] = '\0';
    const char *after_address = *text == '[' ? strstr(text, "] ") : NULL;
    fail(complaint, "%s", after_address ? after_address + 2 : text);
    return status == 0;
}
