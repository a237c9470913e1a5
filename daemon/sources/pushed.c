/* The `zmq:` source: frames pushed by whoever owns the camera, in the format of wire/frame.h. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "daemon/sockets/gate.h"
#include "daemon/sources/kind.h"
#include "daemon/sources/pixels.h"
#include "wire/frame.h"

#include <errno.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

enum {
    RECEIVE_QUEUE = 2,
    MAX_DRAINED = 64, /* so that a flood cannot keep every frame back */
    SILENCE_MILLISECONDS = 3000,
};

/* A stamp further than this from our own clock is on another, such as a recording's. */
#define SAME_CLOCK_NANOSECONDS (10 * NANOSECONDS_PER_SECOND)

/* The picture in a message: raw if it has a format, and otherwise encoded. */
struct picture {
    struct frame_header header;
    struct raw_picture raw;
};

struct receiver {
    struct listener *listener;
    zmq_msg_t arrived, held;
    bool is_holding;
    bool skips_part; /* within a message of several parts */
    struct picture picture;
    struct image scratch;
    int64_t count;
    /* Of the last sound frame. */
    int64_t stamp, arrival, elapsed;
};

static bool receiver_open(struct source *source, struct error *error)
{
    struct receiver *receiver = source->self;
    zmq_msg_init(&receiver->arrived);
    zmq_msg_init(&receiver->held);
    const char *endpoint = source->settings.name + strlen(PUSHED_PREFIX);
    const struct listener_settings settings = {
        .type = ZMQ_PULL,
        .endpoints = &endpoint,
        .endpoint_count = 1,
        .max_message_bytes = MAX_FRAME_MESSAGE_BYTES,
        .receive_queue = RECEIVE_QUEUE,
    };
    source->is_live = !source->settings.fast;
    receiver->listener = listener_open(source->settings.gate, &settings, error);
    return receiver->listener;
}

static void receiver_close(struct source *source)
{
    struct receiver *receiver = source->self;
    zmq_msg_close(&receiver->arrived);
    zmq_msg_close(&receiver->held);
    listener_free(receiver->listener);
    image_free(&receiver->scratch);
}

static bool describe_raw(struct picture *picture, struct error *error)
{
    const struct frame_header *header = &picture->header;
    struct raw_picture *raw = &picture->raw;
    raw->format = pixel_format_named(header->encoding);
    if (!raw->format)
        return fail(error, "the encoding \"%s\" is not supported", header->encoding);
    if (raw->format->fourcc == V4L2_PIX_FMT_Y16 && header->flags & FRAME_BIG_ENDIAN)
        raw->format = pixel_format_of_fourcc(V4L2_PIX_FMT_Y16_BE);
    raw->width = header->width;
    raw->height = header->height;
    raw->stride = header->stride;
    raw->limited_range = raw->format->colours == COLOURS_YUV && !(header->flags & FRAME_FULL_RANGE);
    return raw_picture_check(raw, error);
}

/* Looks at the headers only. */
static bool describe(zmq_msg_t *message, struct picture *picture, struct error *error)
{
    const uint8_t *bytes = zmq_msg_data(message);
    size_t size = zmq_msg_size(message);
    if (!frame_header_read(&picture->header, bytes, size, error))
        return false;
    struct raw_picture *raw = &picture->raw;
    *raw = (struct raw_picture){.bytes = bytes + FRAME_HEADER_BYTES,
                                .size = size - FRAME_HEADER_BYTES};
    if (strcmp(picture->header.encoding, FRAME_ENCODED_IMAGE) != 0)
        return describe_raw(picture, error);
    int width, height;
    if (!image_measure(raw->bytes, raw->size, &width, &height, error))
        return false;
    raw->width = width;
    raw->height = height;
    return true;
}

/* Time passes as the stamps say, unless they are missing or their clock has stepped. */
static void place_in_time(struct source *source, int64_t stamp, struct frame *frame)
{
    struct receiver *receiver = source->self;
    source_stamp_frame(frame, 0);
    int64_t waited = frame->monotonic - receiver->arrival, step = stamp - receiver->stamp;
    bool is_steady = stamp && receiver->stamp && step > 0 &&
                     step < (source->is_live ? waited + SAME_CLOCK_NANOSECONDS : INT64_MAX / 4);
    if (!is_steady)
        step = source->is_live ? waited : NANOSECONDS_PER_SECOND / source->settings.fps;
    if (receiver->arrival && __builtin_add_overflow(receiver->elapsed, step, &receiver->elapsed))
        receiver->elapsed = 0;
    frame->seconds = (double)receiver->elapsed / NANOSECONDS_PER_SECOND;
    frame->follows_cut = !source->is_live && stamp && stamp < receiver->stamp;
    receiver->arrival = frame->monotonic;
    receiver->stamp = stamp;
    if (!stamp)
        return;
    int64_t age = frame->stamp - stamp;
    if (age > 0 && age < SAME_CLOCK_NANOSECONDS)
        frame->monotonic -= age;
    frame->stamp = stamp;
}

static void hold(struct source *source, const struct picture *picture)
{
    struct receiver *receiver = source->self;
    if (receiver->is_holding)
        condition_late_frame(&source->condition);
    receiver->is_holding = true;
    receiver->picture = *picture;
    zmq_msg_move(&receiver->held, &receiver->arrived);
    /* A very short message has moved with its holder. */
    receiver->picture.raw.bytes = (uint8_t *)zmq_msg_data(&receiver->held) + FRAME_HEADER_BYTES;
    char mode[64];
    snprintf(mode, sizeof mode, "%ux%u %s", picture->raw.width, picture->raw.height,
             picture->header.encoding);
    condition_set_mode(&source->condition, mode);
}

/* Holds the message that has arrived, and describes it in `frame`, if it is sound and due. */
static void consider(struct source *source, struct frame *frame)
{
    struct receiver *receiver = source->self;
    bool is_later_part = receiver->skips_part;
    receiver->skips_part = zmq_msg_more(&receiver->arrived);
    if (is_later_part)
        return;
    struct frame next = {.number = receiver->count++};
    struct picture picture;
    struct error cause;
    if (receiver->skips_part)
        source_note_damage(source, "a message has several parts: join the header and the picture");
    else if (!describe(&receiver->arrived, &picture, &cause))
        source_note_damage(source, cause.message);
    else {
        place_in_time(source, picture.header.stamp, &next);
        next.camera.aspect = (double)picture.raw.width / picture.raw.height;
        if (source_frame_is_due(source, next.seconds)) {
            hold(source, &picture);
            *frame = next;
        }
    }
}

static void note_silence(struct source *source)
{
    /* What was wrong with the last frames is the more useful thing to know. */
    if (source->condition.status.state == SOURCE_FAULTY)
        return;
    const struct receiver *receiver = source->self;
    struct error advice;
    fail(&advice, "no frames are arriving: start the program that pushes them to %s",
         listener_endpoint(receiver->listener, 0));
    condition_trouble(&source->condition, SOURCE_WAITING, advice.message);
}

static enum source_result receiver_next(struct source *source, struct frame *frame,
                                        struct error *error)
{
    struct receiver *receiver = source->self;
    void *socket = listener_socket(receiver->listener);
    if (!receiver->count)
        note_silence(source);
    receiver->is_holding = false;
    while (!receiver->is_holding) {
        zmq_pollitem_t waits[] = {{.fd = source->stop_descriptor, .events = ZMQ_POLLIN},
                                  {.socket = socket, .events = ZMQ_POLLIN}};
        int ready = zmq_poll(waits, COUNT_OF(waits), SILENCE_MILLISECONDS);
        if (atomic_load(&source->is_stopped))
            return SOURCE_ENDED;
        if (ready < 0 && errno != EINTR) {
            fail(error, "%s: %s", source->settings.name, zmq_strerror(errno));
            return SOURCE_FAILED;
        }
        if (ready == 0)
            note_silence(source);
        for (int taken = 0; taken < (source->is_live ? MAX_DRAINED : 1) &&
                            zmq_msg_recv(&receiver->arrived, socket, ZMQ_DONTWAIT) >= 0;
             taken++)
            consider(source, frame);
    }
    return SOURCE_FRAME;
}

static enum source_result receiver_read(struct source *source, double aspect,
                                        const struct image *target, struct error *error)
{
    struct receiver *receiver = source->self;
    const struct raw_picture *raw = &receiver->picture.raw;
    bool fitted = raw->format ? raw_picture_fit(raw, (double)raw->width / raw->height, aspect,
                                                target, &receiver->scratch, error)
                              : image_decode(raw->bytes, raw->size, aspect, target, error);
    return fitted ? SOURCE_FRAME : SOURCE_DAMAGED;
}

const struct source_kind pushed_kind = {sizeof(struct receiver), receiver_open, receiver_close,
                                        receiver_next, receiver_read};
