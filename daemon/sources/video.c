/* Y4M video from a file, a named pipe or standard input, read as it goes. */
#include "core/image/y4m.h"
#include "daemon/sources/pacer.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fewer wake-ups for each frame than with a pipe's usual 64 KiB. */
enum { PIPE_BYTES = 256 << 10 };

struct video {
    int file;
    struct y4m *y4m;
    double fps; /* 0 until the header is read */
    int64_t count;
    struct pacer pacer;
};

static enum y4m_result read_header(struct source *source, struct error *error)
{
    struct video *video = source->self;
    enum y4m_result result = y4m_read_header(video->y4m, error);
    if (result != Y4M_OK)
        return result;
    const struct y4m_format *format = y4m_format(video->y4m);
    video->fps = format->fps > 0 ? format->fps : source->settings.fps;
    char mode[64];
    snprintf(mode, sizeof mode, "%dx%d Y4M at %.4g fps", format->width, format->height, video->fps);
    condition_set_mode(&source->condition, mode);
    return Y4M_OK;
}

static int open_input(const char *name)
{
    /* Without O_NONBLOCK, a named pipe would wait here for its writer. */
    return strcmp(name, "-") ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                             : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
}

static bool video_open(struct source *source, struct error *error)
{
    struct video *video = source->self;
    const char *name = source->condition.name;
    struct stat status;
    video->file = open_input(source->settings.name);
    if (video->file < 0 || fstat(video->file, &status) < 0)
        return fail_at(name, error);
    video->y4m = y4m_new(video->file, source->stop_descriptor, name, error);
    video->pacer.is_pipe = !S_ISREG(status.st_mode);
    source->is_live = video->pacer.is_pipe && !source->settings.fast;
    return video->y4m && (video->pacer.is_pipe || read_header(source, error) == Y4M_OK);
}

static void video_close(struct source *source)
{
    struct video *video = source->self;
    y4m_free(video->y4m);
    if (video->file >= 0)
        close(video->file);
}

static enum y4m_result start_pipe(struct source *source, struct error *error)
{
    const struct video *video = source->self;
    if (isatty(video->file)) {
        fail(error, "standard input is a terminal: pipe Y4M video into 'roomd --source -'");
        return Y4M_FAILED;
    }
    fcntl(video->file, F_SETPIPE_SZ, PIPE_BYTES);
    return read_header(source, error);
}

static enum source_result video_next(struct source *source, struct frame *frame,
                                     struct error *error)
{
    struct video *video = source->self;
    enum y4m_result result = video->fps ? Y4M_OK : start_pipe(source, error);
    while (result == Y4M_OK) {
        frame->number = video->count++;
        frame->seconds = frame->number / video->fps;
        frame->camera.aspect = y4m_format(video->y4m)->aspect;
        if (!source_frame_is_due(source, frame->seconds))
            result = y4m_skip_frame(video->y4m, error);
        else if ((result = y4m_read_frame(video->y4m, error)) == Y4M_OK)
            return pacer_release(&video->pacer, source, frame);
    }
    /* Half a frame at the end is what a writer leaves when it is stopped. */
    if (result == Y4M_CUT_OFF && video->count > 1) {
        source_note_damage(source, error->message);
        return SOURCE_ENDED;
    }
    return result == Y4M_END || result == Y4M_STOPPED ? SOURCE_ENDED : SOURCE_FAILED;
}

static enum source_result video_read(struct source *source, double aspect,
                                     const struct image *target, struct error *error)
{
    (void)error;
    y4m_fit(((struct video *)source->self)->y4m, aspect, target);
    return SOURCE_FRAME;
}

const struct source_kind video_kind = {sizeof(struct video), video_open, video_close, video_next,
                                       video_read};
