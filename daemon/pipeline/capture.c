/* The capture thread: takes frames from the source, sized for the model of the moment. */
#include "daemon/pipeline/stages.h"

#include "core/base/numbers.h"

#include <math.h>
#include <string.h>

/* The smallest picture of the camera's shape that covers a 4:3 one of that height. */
static struct framing teaching_framing(double aspect, int height)
{
    double usual = (double)DEFAULT_FRAMING.width / DEFAULT_FRAMING.height;
    aspect = aspect > 0 ? CLAMP(aspect, 1.0 / 16, 16) : usual;
    double width = height * MAX(aspect, usual);
    return (struct framing){.width = (int)lround(width), .height = (int)lround(width / aspect)};
}

static void send_to_tap(struct pipeline_tap *tap, int ticket, const struct frame *frame)
{
    tap->filled->frame = *frame;
    tap->filled->ticket = ticket;
    queue_push(tap->queue, &tap->filled);
}

static bool feed_snapshots(struct pipeline *pipeline, const struct frame_buffer *buffer,
                           struct error *error)
{
    struct pipeline_tap *tap = &pipeline->taps[TAP_SNAPSHOT];
    int ticket = tap->ticket;
    if (!ticket)
        return true;
    const struct image *seen = &buffer->image;
    if (!image_resize(&tap->filled->image, seen->width, seen->height, error))
        return false;
    memcpy(tap->filled->image.pixels, seen->pixels, (size_t)seen->stride * seen->height);
    struct frame frame = buffer->frame;
    if (buffer->engine && buffer->engine->summary->framing.aspect > 0)
        frame.camera.aspect = buffer->engine->summary->framing.aspect;
    send_to_tap(tap, ticket, &frame);
    return true;
}

static enum source_result feed_teaching(struct pipeline *pipeline, struct frame frame,
                                        double whole_aspect, struct error *error)
{
    struct pipeline_tap *tap = &pipeline->taps[TAP_TEACHING];
    int ticket = tap->ticket;
    if (!ticket)
        return SOURCE_FRAME;
    struct framing whole =
        teaching_framing(whole_aspect, pipeline->options.settings->picture_height);
    struct image *image = &tap->filled->image;
    if (!image_resize(image, whole.width, whole.height, error))
        return SOURCE_FAILED;
    enum source_result result = source_read(pipeline->options.source, 0, image, error);
    frame.camera.aspect = whole_aspect;
    if (result == SOURCE_FRAME)
        send_to_tap(tap, ticket, &frame);
    return result;
}

/* Fills the buffer with what the recogniser looks at, and with what the robot says. */
static enum source_result fill(struct pipeline *pipeline, struct frame_buffer *buffer,
                               struct error *error)
{
    const struct model_summary *model = buffer->engine ? buffer->engine->summary : NULL;
    struct framing framing = model ? model->framing : DEFAULT_FRAMING;
    if (!image_resize(&buffer->image, framing.width, framing.height, error))
        return SOURCE_FAILED;
    /* The source needs the odometry to tell a frozen camera from a standing robot. */
    struct frame early = buffer->frame;
    input_look_up(pipeline->options.input, &early);
    enum source_result result =
        source_read_view(pipeline->options.source, model ? &model->recipe.camera : NULL,
                         framing.aspect, &buffer->image, &early, error);
    buffer->frame.camera = early.camera;
    if (result == SOURCE_FRAME)
        input_describe(pipeline->options.input, &buffer->image, &buffer->frame);
    return result;
}

static enum source_result capture_frame(struct pipeline *pipeline, struct error *error)
{
    struct source *source = pipeline->options.source;
    struct frame frame;
    enum source_result result = source_next(source, &frame, error);
    if (result != SOURCE_FRAME)
        return result;
    pipeline->frames_begun++;

    struct frame_buffer *buffer = pipeline->captured;
    buffer->frame = frame;
    pthread_mutex_lock(&pipeline->mutex);
    buffer->engine = engine_hold(pipeline->engine);
    pthread_mutex_unlock(&pipeline->mutex);
    result = fill(pipeline, buffer, error);
    if (result == SOURCE_FRAME && !feed_snapshots(pipeline, buffer, error))
        result = SOURCE_FAILED;
    /* First, so that whoever has seen a frame's label knows that it went to the room named then. */
    if (result == SOURCE_FRAME)
        result = feed_teaching(pipeline, buffer->frame, frame.camera.aspect, error);

    if (result != SOURCE_FRAME) {
        pipeline->frames_lost++;
    } else if (!queue_push(pipeline->frames, &pipeline->captured)) {
        pipeline->frames_lost++;
        status_count_dropped(pipeline->status);
    }
    engine_release(&pipeline->captured->engine);
    return result;
}

void *capture_run(void *context)
{
    struct pipeline *pipeline = context;
    struct error error;
    enum source_result result;
    do
        result = capture_frame(pipeline, &error);
    while (result == SOURCE_FRAME || result == SOURCE_DAMAGED);
    if (result == SOURCE_FAILED)
        pipeline_fail(pipeline, &error);
    queue_close(pipeline->frames);
    return NULL;
}
