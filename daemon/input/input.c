#include "daemon/input/input.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/input/robot.h"
#include "daemon/sockets/json.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

/* A flood of readings costs a label at most one batch: about a millisecond. */
enum { QUEUE = 4096, BATCH = 256 };
static const double SERVE_PERIOD = 0.5, LOSSLESS_WAIT = 0.05, PROBLEM_SECONDS = 10;
/* Successive readings that are this far from the frames are stamped by another clock. */
static const double MAX_CLOCK_OFFSET = 10;
enum { OFFSETS_TO_BELIEVE = 3 };

struct input {
    struct listener *listener;
    bool lossless;

    pthread_mutex_t mutex; /* guards the rest, and the socket */
    struct robot robot;
    struct stream {
        json_int_t count;
        bool is_flowing; /* a reading came since a frame last waited for one in vain */
        int64_t stamp;
        int offsets; /* readings in a row on another clock */
    } streams[READING_KIND_COUNT];
    json_int_t uncertain, refused;
    double frame_clock; /* the latest frame's stamp less its monotonic time; NAN before one */
    struct error problem;
    double problem_until;
};

struct input *input_new(const struct settings *settings, struct gate *gate, bool lossless,
                        struct error *error)
{
    struct input *input = allocate(1, sizeof *input, error);
    if (!input)
        return NULL;
    input->lossless = lossless;
    input->frame_clock = NAN;
    pthread_mutex_init(&input->mutex, NULL);
    /* Apart from the epochs of tours and of earlier runs, but the same in every --fast replay. */
    robot_init(&input->robot, lossless ? 1U << 31 : (uint32_t)clock_nanoseconds(CLOCK_REALTIME));
    struct listener_settings limits = {
        .type = ZMQ_PULL, .max_message_bytes = MAX_READING_BYTES, .receive_queue = QUEUE};
    input->listener = endpoint_list_listen(&settings->input, gate, limits, error);
    if (input->listener)
        return input;
    input_free(input);
    return NULL;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    listener_free(input->listener);
    pthread_mutex_destroy(&input->mutex);
    free(input);
}

static void report(struct input *input, const char *problem)
{
    fail(&input->problem, "the robot's input: %s", problem);
    input->problem_until = clock_seconds(CLOCK_MONOTONIC) + PROBLEM_SECONDS;
}

static void check_clock(struct input *input, const struct reading *reading)
{
    struct stream *stream = &input->streams[reading->kind];
    double offset = (double)reading->stamp / NANOSECONDS_PER_SECOND -
                    (clock_seconds(CLOCK_MONOTONIC) + input->frame_clock);
    double from_frame = ((double)reading->stamp - (double)input->robot.last_seen) / 1e9;
    bool is_off = reading->kind != READING_MAP && fabs(offset) > MAX_CLOCK_OFFSET &&
                  fabs(from_frame) > MAX_CLOCK_OFFSET && !input->lossless;
    stream->offsets = is_off ? MIN(stream->offsets + 1, OFFSETS_TO_BELIEVE) : 0;
    if (stream->offsets < OFFSETS_TO_BELIEVE)
        return;
    struct error error;
    fail(&error, "%s is stamped %.0f s %s the frames; stamp both by one clock",
         reading_kind_name(reading->kind), fabs(offset), offset < 0 ? "before" : "after");
    report(input, error.message);
}

/* False if none had come. */
static bool take_one(struct input *input)
{
    char text[MAX_READING_BYTES];
    int size = zmq_recv(listener_socket(input->listener), text, sizeof text, ZMQ_DONTWAIT);
    if (size < 0)
        return false;
    struct reading reading;
    struct error error;
    if (!reading_parse(&reading, text, MIN((size_t)size, sizeof text), &error)) {
        input->refused++;
        report(input, error.message);
        return true;
    }
    struct stream *stream = &input->streams[reading.kind];
    stream->count++;
    stream->stamp = reading.stamp;
    stream->is_flowing = true;
    input->uncertain += !robot_add(&input->robot, &reading);
    check_clock(input, &reading);
    return true;
}

/* Returns whether more may wait. */
static bool take_batch(struct input *input)
{
    int count = 0;
    while (count < BATCH && take_one(input))
        count++;
    return count == BATCH;
}

double input_serve(struct input *input)
{
    pthread_mutex_lock(&input->mutex);
    bool more = take_batch(input);
    pthread_mutex_unlock(&input->mutex);
    return more ? 0.001 : SERVE_PERIOD;
}

static void wait_for_stamp(struct input *input, struct stream *stream, int64_t stamp)
{
    zmq_pollitem_t item = {.socket = listener_socket(input->listener), .events = ZMQ_POLLIN};
    double deadline = clock_seconds(CLOCK_MONOTONIC) + LOSSLESS_WAIT;
    while (stream->is_flowing && stream->stamp < stamp) {
        double left = deadline - clock_seconds(CLOCK_MONOTONIC);
        if (left <= 0 || zmq_poll(&item, 1, (long)ceil(1000 * left)) <= 0 || !take_one(input))
            stream->is_flowing = false;
    }
}

void input_describe(struct input *input, const struct image *image, struct frame *frame)
{
    struct stream *odometry = &input->streams[READING_ODOMETRY];
    struct stream *poses = &input->streams[READING_POSE];
    pthread_mutex_lock(&input->mutex);
    input->frame_clock = (double)(frame->stamp - frame->monotonic) / NANOSECONDS_PER_SECOND;
    if (input->lossless) {
        wait_for_stamp(input, odometry, frame->stamp);
        wait_for_stamp(input, poses, frame->stamp);
    } else {
        take_batch(input);
    }
    if (!input->lossless || odometry->count || poses->count)
        robot_see(&input->robot, image, frame->stamp);
    if (input->robot.has_map) /* over a replayed tour's */
        *frame->map = '\0';
    robot_describe(&input->robot, frame);
    pthread_mutex_unlock(&input->mutex);
}

void input_look_up(struct input *input, struct frame *frame)
{
    pthread_mutex_lock(&input->mutex);
    take_batch(input);
    robot_describe(&input->robot, frame);
    pthread_mutex_unlock(&input->mutex);
}

bool input_has_left_map(struct input *input, const struct frame *frame)
{
    pthread_mutex_lock(&input->mutex);
    bool left = input->robot.has_map && strcmp(input->robot.map, frame->map) != 0;
    pthread_mutex_unlock(&input->mutex);
    return left;
}

void input_add_status(struct input *input, json_t *status)
{
    json_put(status, "input", json_endpoints(input->listener));
    pthread_mutex_lock(&input->mutex);
    json_put(status, "readings",
             json_pack("{sIsIsIsIso}", "odometry", input->streams[READING_ODOMETRY].count, "poses",
                       input->streams[READING_POSE].count, "uncertain", input->uncertain, "refused",
                       input->refused, "map", json_name(input->robot.map)));
    if (clock_seconds(CLOCK_MONOTONIC) < input->problem_until)
        json_array_append_new(json_object_get(status, "problems"),
                              json_text(input->problem.message));
    pthread_mutex_unlock(&input->mutex);
}
