/* The `zmq:` source: frames pushed by whoever owns the camera, in the format of wire/frame.h. */
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "core/image/raw.h"
#include "daemon/sockets/gate.h"
#include "daemon/sources/kind.h"
#include "daemon/sources/producer_clock.h"
#include "wire/frame.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

enum {
    RECEIVE_QUEUE = 2,
    MAX_DRAINED = 64, /* so that a flood cannot keep every frame back */
    SILENCE_MILLISECONDS = 3000,
    CAME_AND_WENT = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED,
    DEPTH_HEADER_BYTES = 12, /* before the PNG in ROS's compressedDepth */
};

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
    struct producer_clock clock;
    void *monitor; /* hears producers come and go */
    int events;    /* those heard since the last message */
};

/* libzmq drops a producer whose message is too large, and shows only that it came and went. */
static bool open_monitor(struct source *source, struct error *error)
{
    struct receiver *receiver = source->self;
    char endpoint[64];
    snprintf(endpoint, sizeof endpoint, "inproc://producers-%p", (void *)receiver);
    const int unlimited = 0; /* a full queue would block libzmq's thread */
    receiver->monitor = zmq_socket(gate_context(source->settings.gate), ZMQ_PAIR);
    return (receiver->monitor &&
            !zmq_setsockopt(receiver->monitor, ZMQ_RCVHWM, &unlimited, sizeof unlimited) &&
            !zmq_socket_monitor(listener_socket(receiver->listener), endpoint, CAME_AND_WENT) &&
            !zmq_connect(receiver->monitor, endpoint)) ||
           fail(error, "%s: %s", source->settings.name, zmq_strerror(errno));
}

/* An event is its number and a value, then a part with the endpoint. */
static void read_monitor(struct receiver *receiver)
{
    for (uint16_t event; zmq_recv(receiver->monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0;) {
        receiver->events |= event;
        zmq_recv(receiver->monitor, &event, sizeof event, 0);
    }
}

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
    receiver->clock =
        (struct producer_clock){.is_live = source->is_live, .fps = source->settings.fps};
    receiver->listener = listener_open(source->settings.gate, &settings, error);
    return receiver->listener && open_monitor(source, error);
}

static void receiver_close(struct source *source)
{
    struct receiver *receiver = source->self;
    zmq_msg_close(&receiver->arrived);
    zmq_msg_close(&receiver->held);
    if (receiver->monitor) {
        zmq_socket_monitor(listener_socket(receiver->listener), NULL, 0);
        zmq_close(receiver->monitor);
    }
    listener_free(receiver->listener);
    image_free(&receiver->scratch);
}

static bool describe_raw(struct picture *picture, struct error *error)
{
    const struct frame_header *header = &picture->header;
    struct raw_picture *raw = &picture->raw;
    raw->format = pixel_format_named(header->encoding, error);
    if (!raw->format)
        return false;
    raw->is_big_endian = header->flags & FRAME_BIG_ENDIAN;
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
    if (!image_measure(raw->bytes, raw->size, &width, &height, error)) {
        if (raw->size > DEPTH_HEADER_BYTES + 4 &&
            !memcmp(raw->bytes + DEPTH_HEADER_BYTES, "\x89PNG", 4))
            fail(error,
                 "compressedDepth is a depth image: use the camera's colour or infrared pictures");
        return false;
    }
    raw->width = width;
    raw->height = height;
    return true;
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
        source_stamp_frame(&next, 0);
        producer_clock_place(&receiver->clock, picture.header.stamp, &next);
        source->is_simulated = receiver->clock.is_simulated;
        next.camera.aspect = (double)picture.raw.width / picture.raw.height;
        if (source_frame_is_due(source, next.seconds)) {
            hold(source, &picture);
            *frame = next;
        }
    }
}

static void note_silence(struct source *source)
{
    struct receiver *receiver = source->self;
    struct error advice;
    if (receiver->events == CAME_AND_WENT) {
        receiver->events = 0;
        fail(&advice,
             "a producer lost its connection without delivering a frame, as it does when a message "
             "is past the limit of %d MiB: push smaller or compressed pictures",
             MAX_FRAME_MESSAGE_BYTES >> 20);
        condition_trouble(&source->condition, SOURCE_FAULTY, advice.message);
    }
    /* What was wrong with the last frames is the more useful thing to know. */
    if (source->condition.status.state == SOURCE_FAULTY)
        return;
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
        read_monitor(receiver);
        if (ready == 0)
            note_silence(source);
        else
            receiver->events = 0;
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
