/* A V4L2 camera as a source. It takes every buffer as it comes and converts only the newest that
 * is due. After any failure it closes the device and opens it again, for as long as it takes. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/sources/converter.h"
#include "daemon/sources/kind.h"
#include "daemon/sources/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* In seconds. */
#define FIRST_RETRY 0.1
#define SLOWEST_RETRY 0.5
#define LOOK_INTERVAL 0.25 /* the longest wait between two looks at the queue */
#define OLDEST_FRAME 0.75
#define STALL 1.5       /* and two frame periods */
#define START_UP 2.0    /* more, for the first frame */
#define DAMAGED_RUN 5.0 /* of nothing but damaged or frozen frames, before starting afresh */
#define DRIVER_DELAY 1.0
#define UDEV_DELAY 3.0

enum { LEFTOVER_FRAMES = 2 };

struct camera {
    struct camera_mode wish;
    char path[PATH_MAX];
    struct node_identity identity; /* of the camera last used; empty before */
    double retry;                  /* the next pause before opening */
    double refused_since;          /* the first of a run of refusals to open; 0 if none */
    int64_t count;

    /* Of this run of the stream. */
    struct stream *stream;
    struct converter *converter;
    int64_t first_number;
    double period;
    double opened, stalls_at;
    double was_empty; /* when the queue last was: every frame in it is younger */
    bool is_holding;
    struct stream_buffer held;
};

static bool camera_open(struct source *source, struct error *error)
{
    struct camera *camera = source->self;
    source->is_live = true;
    bool parsed = camera_mode_parse(source->settings.mode, &camera->wish, error);
    camera->wish.fps = source->settings.fps;
    return parsed;
}

static void camera_close(struct source *source)
{
    struct camera *camera = source->self;
    converter_free(camera->converter);
    stream_free(camera->stream);
    camera->converter = NULL;
    camera->stream = NULL;
    camera->is_holding = false;
}

/* A link that leads somewhere is trusted. A node number is not: it goes to whichever camera comes
 * first, so the camera that was in use is looked for under all of them. */
static void locate(struct camera *camera, const char *name)
{
    struct stat status;
    bool is_good_link =
        lstat(name, &status) == 0 && S_ISLNK(status.st_mode) && stat(name, &status) == 0;
    struct node_identity there;
    bool is_there =
        video_node_identify(name, &there) && strcmp(there.text, camera->identity.text) == 0;
    if (is_good_link || is_there || !camera->identity.text[0] ||
        !video_node_find(&camera->identity, camera->path))
        snprintf(camera->path, sizeof camera->path, "%s", name);
}

static bool connect_camera(struct source *source, struct camera_fault *fault)
{
    struct camera *camera = source->self;
    locate(camera, source->settings.name);
    camera->stream = stream_open(camera->path, &camera->wish, fault);
    if (!camera->stream)
        return false;
    camera->converter = converter_new(stream_descriptor(camera->stream),
                                      stream_format(camera->stream), &fault->error);
    if (!camera->converter) {
        fault->state = SOURCE_UNSUPPORTED;
        return fail(&fault->error, "%s: %s: set another mode, or pipe it through ffmpeg as Y4M",
                    camera->path, fault->error.message);
    }
    video_node_identify(camera->path, &camera->identity);
    const struct camera_mode *mode = stream_mode(camera->stream);
    condition_set_mode(&source->condition, camera_mode_name(mode).text);
    camera->period = mode->fps > 0 ? 1 / mode->fps : 0;
    camera->first_number = camera->count;
    camera->opened = camera->was_empty = clock_seconds(CLOCK_MONOTONIC);
    camera->stalls_at = camera->opened + START_UP + STALL + 2 * camera->period;
    return true;
}

/* How long ago the driver says that it captured the frame, on whichever clock makes sense: not all
 * drivers say which they use, and some add an offset. False, and 0, if neither does. */
static bool age_by_driver(const struct camera *camera, int64_t stamp, int64_t *age)
{
    static const clockid_t clocks[] = {CLOCK_MONOTONIC, CLOCK_REALTIME};
    double oldest =
        clock_seconds(CLOCK_MONOTONIC) - camera->was_empty + camera->period + DRIVER_DELAY;
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        *age = clock_nanoseconds(clocks[i]) - stamp;
        double seconds = (double)*age / NANOSECONDS_PER_SECOND;
        if (seconds >= -camera->period && seconds <= oldest)
            return true;
    }
    *age = 0;
    return false;
}

/* Whether a buffer should replace the one held, in which case `frame` describes it. */
static bool is_wanted(struct source *source, const struct stream_buffer *buffer,
                      struct frame *frame)
{
    struct camera *camera = source->self;
    struct frame next = {.number = camera->count++};
    if (buffer->flagged || buffer->size == 0) {
        source_note_damage(source, "the driver marks them as corrupt; check the cable");
        return false;
    }
    int64_t age;
    bool is_dated = age_by_driver(camera, buffer->stamp, &age);
    source_stamp_frame(&next, age);
    next.seconds = (double)next.monotonic / NANOSECONDS_PER_SECOND;
    /* Some drivers start with the last frames of an earlier run. */
    if (is_dated ? next.seconds < camera->opened
                 : next.number < camera->first_number + LEFTOVER_FRAMES)
        return false;
    if (age < 0)
        source_stamp_frame(&next, 0);
    next.camera.aspect = converter_aspect(camera->converter);

    bool is_due = source_frame_is_due(source, next.seconds);
    /* While roomd is held up the driver fills its buffers and drops what follows, so that even
     * the newest of them is old. */
    bool is_old = clock_seconds(CLOCK_MONOTONIC) - camera->was_empty > OLDEST_FRAME;
    if (is_due && (is_old || camera->is_holding))
        condition_late_frame(&source->condition);
    if (is_old || !(is_due || camera->is_holding))
        return false;
    *frame = next;
    return true;
}

static bool release(struct camera *camera, struct camera_fault *fault)
{
    bool was_holding = camera->is_holding;
    camera->is_holding = false;
    return !was_holding || stream_give_back(camera->stream, camera->held.index, fault);
}

/* Empties the driver's queue. */
static bool drain(struct source *source, struct frame *frame, struct camera_fault *fault)
{
    struct camera *camera = source->self;
    for (int taken = 0; taken <= VIDEO_MAX_FRAME; taken++) {
        double now = clock_seconds(CLOCK_MONOTONIC);
        struct stream_buffer buffer;
        enum take_result result = stream_take(camera->stream, &buffer, fault);
        if (result != TAKE_BUFFER) {
            camera->was_empty = now;
            return result == TAKE_NONE;
        }
        camera->stalls_at = now + STALL + 2 * camera->period;
        if (!is_wanted(source, &buffer, frame)) {
            if (!stream_give_back(camera->stream, buffer.index, fault))
                return false;
            continue;
        }
        if (!release(camera, fault))
            return false;
        camera->held = buffer;
        camera->is_holding = true;
    }
    return true;
}

static bool is_flowing(const struct source *source, struct camera_fault *fault)
{
    const struct camera *camera = source->self;
    double damaged_since = source->condition.damaged_since;
    if (camera->was_empty > camera->stalls_at) {
        fault->state = SOURCE_STALLED;
        return fail(&fault->error,
                    "%s sends no frames, so roomd keeps restarting it: if this lasts, replug it "
                    "and check its power",
                    camera->path);
    }
    const enum source_state state = source->condition.status.state;
    if ((state == SOURCE_FROZEN || (state == SOURCE_FAULTY && damaged_since)) &&
        camera->was_empty > MAX(damaged_since, camera->opened) + DAMAGED_RUN) {
        fault->state = state;
        return fail(&fault->error, "%s", source->condition.status.advice);
    }
    return true;
}

/* Returns with a frame held, or with none if the source was stopped. */
static bool await_frame(struct source *source, struct frame *frame, struct camera_fault *fault)
{
    struct camera *camera = source->self;
    if (!release(camera, fault))
        return false;
    while (!camera->is_holding) {
        int64_t count = camera->count;
        double started = clock_seconds(CLOCK_MONOTONIC);
        if (!source_wait(source, stream_descriptor(camera->stream), LOOK_INTERVAL))
            return true;
        if (!drain(source, frame, fault) || !is_flowing(source, fault))
            return false;
        /* A driver that polls as ready with nothing to give must not make this spin. */
        if (camera->count == count && camera->was_empty - started < LOOK_INTERVAL / 10)
            source_wait(source, -1, LOOK_INTERVAL / 10);
    }
    return true;
}

/* A new node is root's alone until udev gives it to its group, which needs nobody's help. */
static bool is_worth_reporting(struct camera *camera, const struct camera_fault *fault)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (fault->state != SOURCE_FORBIDDEN)
        camera->refused_since = 0;
    else if (!camera->refused_since)
        camera->refused_since = now;
    return !camera->refused_since || now - camera->refused_since >= UDEV_DELAY;
}

static enum source_result camera_next(struct source *source, struct frame *frame,
                                      struct error *error)
{
    (void)error;
    struct camera *camera = source->self;
    struct camera_fault fault;
    while (!(camera->stream || connect_camera(source, &fault)) ||
           !await_frame(source, frame, &fault)) {
        camera_close(source);
        if (is_worth_reporting(camera, &fault))
            condition_trouble(&source->condition, fault.state, fault.error.message);
        camera->retry = CLAMP(2 * camera->retry, FIRST_RETRY, SLOWEST_RETRY);
        if (!source_wait(source, -1, camera->retry))
            return SOURCE_ENDED;
    }
    if (!camera->is_holding)
        return SOURCE_ENDED;
    camera->retry = 0;
    converter_load(camera->converter, camera->held.bytes, camera->held.size);
    return SOURCE_FRAME;
}

static enum source_result camera_read(struct source *source, double aspect,
                                      const struct image *target, struct error *error)
{
    const struct camera *camera = source->self;
    return converter_fit(camera->converter, aspect, target, error) ? SOURCE_FRAME : SOURCE_DAMAGED;
}

const struct source_kind camera_kind = {sizeof(struct camera), camera_open, camera_close,
                                        camera_next, camera_read};
