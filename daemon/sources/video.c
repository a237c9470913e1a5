/* Y4M video from a file, a named pipe or standard input, read as it goes. */
#include "core/base/clock.h"
#include "core/image/y4m.h"
#include "daemon/sources/backlog.h"
#include "daemon/sources/pacer.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

struct video {
    int file;
    struct y4m *y4m;
    double fps; /* 0 until the header is read */
    int64_t count, stale_count;
    struct backlog backlog;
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
    const bool is_pipe = !S_ISREG(status.st_mode);
    source->is_live = is_pipe && !source->settings.fast;
    return video->y4m && (is_pipe || read_header(source, error) == Y4M_OK);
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
    return read_header(source, error);
}

/* A recording's frames are as far apart as its header says. */
static enum y4m_result next_recorded(struct source *source, struct frame *frame,
                                     struct error *error)
{
    struct video *video = source->self;
    for (;;) {
        frame->number = video->count++;
        frame->seconds = frame->number / video->fps;
        if (source_frame_is_due(source, frame->seconds))
            return y4m_read_frame(video->y4m, error);
        const enum y4m_result result = y4m_skip_frame(video->y4m, error);
        if (result != Y4M_OK)
            return result;
    }
}

static size_t bytes_waiting(const struct video *video)
{
    int count = 0;
    ioctl(video->file, FIONREAD, &count);
    return count;
}

/* Whether the frame just read is backlog, which is counted at the rate that it would be used at. */
static bool is_stale(struct source *source, double now)
{
    struct video *video = source->self;
    const double lookout = backlog_step(&video->backlog, now, 1 / video->fps);
    if (!lookout || !source_wait(source, video->file, lookout) || !bytes_waiting(video))
        return false;
    video->stale_count++;
    while (source->condition.status.late <
           video->stale_count * fmin(1, source->settings.fps / video->fps))
        condition_late_frame(&source->condition);
    return true;
}

/* A camera's frames are timed by their arrival, since a header may claim any rate. The pipe is
 * always read as fast as it fills. */
static enum y4m_result next_live(struct source *source, struct frame *frame, struct error *error)
{
    struct video *video = source->self;
    for (;;) {
        frame->number = video->count++;
        const enum y4m_result result = y4m_read_frame(video->y4m, error);
        if (result != Y4M_OK)
            return result;
        source_stamp_frame(frame, 0);
        frame->seconds = (double)frame->monotonic / NANOSECONDS_PER_SECOND;
        if (!is_stale(source, frame->seconds) && source_frame_is_due(source, frame->seconds))
            return Y4M_OK;
    }
}

static enum source_result video_next(struct source *source, struct frame *frame,
                                     struct error *error)
{
    struct video *video = source->self;
    enum y4m_result result = video->fps ? Y4M_OK : start_pipe(source, error);
    if (result == Y4M_OK)
        result = (source->is_live ? next_live : next_recorded)(source, frame, error);
    frame->camera.aspect = y4m_format(video->y4m)->aspect;
    if (result == Y4M_OK)
        return source->is_live ? SOURCE_FRAME : pacer_release(&video->pacer, source, frame);
    if (2 * video->stale_count > video->count && source->settings.log)
        source->settings.log(LOG_WARNING, "the pipe was faster than a camera, so most frames were "
                                          "dropped: give --fast for a recording");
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
