#include "clients/ros2/images.h"

#include "clients/ros2/losses.h"
#include "clients/ros2/node/network.h"
#include "clients/ros2/node/subscription.h"
#include "wire/frame.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

/* A short wait rides out a busy daemon. Meanwhile DDS keeps only the newest images. */
enum { SEND_TIMEOUT_MS = 100, SEND_QUEUE = 2, RECEIVE_DEPTH = 5 };

#define OVERFLOW_WARNING_SECONDS 10.0

struct images {
    const struct address *address;
    bool follows_daemon;
    struct subscription *subscription;
    void *context, *socket;
    char connected[MAX_ENDPOINT_BYTES];
    struct ros_topic topic;
    struct losses losses;

    pthread_mutex_t lock; /* for the rest */
    char source[MAX_ENDPOINT_BYTES + 4];
    char frame_id[MAX_FRAME_ID_BYTES];
    struct image_health health;
    double warn_until;
};

static bool connect_to(struct images *images, const char *text, struct error *error)
{
    if (images->socket && !strcmp(text, images->connected))
        return true;
    struct endpoint endpoint;
    if (!endpoint_parse(&endpoint, text, error))
        return false;
    if (images->socket)
        zmq_close(images->socket);
    *images->connected = '\0';
    images->socket = zmq_socket(images->context, ZMQ_PUSH);
    if (!images->socket)
        return fail(error, "cannot open a ZeroMQ socket: %s", zmq_strerror(errno));
    /* IMMEDIATE: no image waits for an absent daemon, to be labelled long after. */
    zmq_setsockopt(images->socket, ZMQ_IMMEDIATE, &(int){1}, sizeof(int));
    zmq_setsockopt(images->socket, ZMQ_SNDHWM, &(int){SEND_QUEUE}, sizeof(int));
    zmq_setsockopt(images->socket, ZMQ_SNDTIMEO, &(int){SEND_TIMEOUT_MS}, sizeof(int));
    if (!address_connect(images->address, images->socket, &endpoint, error))
        return false;
    snprintf(images->connected, sizeof images->connected, "%s", endpoint.text);
    return true;
}

static bool connect_to_source(struct images *images, const char *source, struct error *error)
{
    if (!*source)
        return fail(error, "roomd has not said yet where it takes frames");
    if (strncmp(source, "zmq:ipc://", strlen("zmq:ipc://")) != 0)
        return fail(error, "roomd reads %s: give it a source zmq:ipc://PATH, or use --frames",
                    source);
    return connect_to(images, source + strlen("zmq:"), error);
}

static bool push(struct images *images, const struct frame_header *header,
                 const dds_sequence_uint8 *data, struct error *error)
{
    if (data->_length > MAX_FRAME_MESSAGE_BYTES - FRAME_HEADER_BYTES)
        return fail(error, "an image of %u bytes is over the limit of %d MiB", data->_length,
                    MAX_FRAME_MESSAGE_BYTES >> 20);
    zmq_msg_t message;
    if (zmq_msg_init_size(&message, FRAME_HEADER_BYTES + data->_length))
        return fail(error, "out of memory");
    uint8_t *bytes = zmq_msg_data(&message);
    frame_header_write(header, bytes);
    if (data->_length)
        memcpy(bytes + FRAME_HEADER_BYTES, data->_buffer, data->_length);
    bool sent = zmq_msg_send(&message, images->socket, 0) >= 0;
    zmq_msg_close(&message);
    return sent || fail(error, "roomd takes no frames at %s", images->connected);
}

/* Infrared cameras use the same encodings, so only the topic's name can tell. */
static bool check_not_depth(const struct images *images, const char *encoding, struct error *error)
{
    const char *name = images->topic.name;
    bool named_so = strstr(name, "/depth/") || strstr(name, "/depth_registered/") ||
                    strstr(name, "/aligned_depth") || strstr(strrchr(name, '/'), "depth");
    return !named_so || (strcmp(encoding, "16UC1") != 0 && strcmp(encoding, "mono16") != 0) ||
           fail(error, "%s has depth images: give the camera's colour or infrared topic", name);
}

static void forward(struct images *images, const ROS(std_msgs, Header) * origin,
                    struct frame_header *header, const dds_sequence_uint8 *data, bool reliable)
{
    char source[sizeof images->source];
    pthread_mutex_lock(&images->lock);
    snprintf(images->frame_id, sizeof images->frame_id, "%s", origin->frame_id);
    memcpy(source, images->source, sizeof source);
    pthread_mutex_unlock(&images->lock);

    header->stamp = ros_time_nanoseconds(origin->stamp);
    struct error problem;
    bool sent = check_not_depth(images, header->encoding, &problem) &&
                (!images->follows_daemon || connect_to_source(images, source, &problem)) &&
                push(images, header, data, &problem);
    int64_t lost =
        reliable ? 0 : losses_before(&images->losses, header->stamp, network_overflows());

    pthread_mutex_lock(&images->lock);
    images->health.dropped += lost;
    ++*(sent ? &images->health.forwarded : &images->health.dropped);
    fail(&images->health.problem, "%s", sent ? "" : problem.message);
    pthread_mutex_unlock(&images->lock);
}

/* The daemon judges encodings and sizes, and its `status` tells of those that it refuses. */
static void received(void *context, const struct delivery *delivery)
{
    if (delivery->type == &ros_compressed_image) {
        const ROS(sensor_msgs, CompressedImage) *image = delivery->message;
        struct frame_header header = {.encoding = FRAME_ENCODED_IMAGE};
        forward(context, &image->header, &header, &image->data, delivery->qos.reliable);
        return;
    }
    const ROS(sensor_msgs, Image) *image = delivery->message;
    struct frame_header header = {.width = image->width,
                                  .height = image->height,
                                  .stride = image->step,
                                  .flags = image->is_bigendian ? FRAME_BIG_ENDIAN : 0};
    snprintf(header.encoding, sizeof header.encoding, "%s", image->encoding);
    forward(context, &image->header, &header, &image->data, delivery->qos.reliable);
}

static bool start(struct images *images, const struct ros_node *node,
                  const struct image_settings *settings, struct error *error)
{
    static const struct ros_type *const types[] = {&ros_image, &ros_compressed_image, NULL};
    struct subscriber subscriber = {
        .types = types, .depth = RECEIVE_DEPTH, .received = received, .context = images};
    images->context = zmq_ctx_new();
    images->follows_daemon = !settings->endpoint;
    if (!ros_names_resolve(node->names, settings->topic, &images->topic, error) ||
        (settings->endpoint && !connect_to(images, settings->endpoint, error)))
        return false;
    images->subscription = subscription_new(node, settings->topic, &subscriber, error);
    return images->subscription;
}

struct images *images_new(const struct ros_node *node, const struct image_settings *settings,
                          const struct address *address, struct error *error)
{
    struct images *images = allocate(1, sizeof *images, error);
    if (!images)
        return NULL;
    images->address = address;
    pthread_mutex_init(&images->lock, NULL);
    snprintf(images->frame_id, sizeof images->frame_id, "%s", settings->frame_id);
    if (!settings->topic || start(images, node, settings, error))
        return images;
    images_free(images);
    return NULL;
}

void images_free(struct images *images)
{
    if (!images)
        return;
    subscription_free(images->subscription);
    if (images->socket)
        zmq_close(images->socket);
    if (images->context)
        zmq_ctx_term(images->context);
    pthread_mutex_destroy(&images->lock);
    free(images);
}

void images_follow(struct images *images, const json_t *status)
{
    pthread_mutex_lock(&images->lock);
    snprintf(images->source, sizeof images->source, "%s", field_text(status, "source"));
    pthread_mutex_unlock(&images->lock);
}

ROS(std_msgs, Header)
images_header(struct images *images, int64_t stamp, char frame_id[MAX_FRAME_ID_BYTES])
{
    pthread_mutex_lock(&images->lock);
    memcpy(frame_id, images->frame_id, MAX_FRAME_ID_BYTES);
    pthread_mutex_unlock(&images->lock);
    return (ROS(std_msgs, Header)){ros_time(stamp), frame_id};
}

void images_health(struct images *images, struct image_health *health)
{
    int64_t overflows = images->subscription ? network_overflows() : 0;
    double now = clock_seconds(CLOCK_MONOTONIC);
    pthread_mutex_lock(&images->lock);
    if (overflows > images->health.overflows)
        images->warn_until = now + OVERFLOW_WARNING_SECONDS;
    images->health.overflows = overflows;
    *health = images->health;
    if (now < images->warn_until)
        fail(&health->problem,
             "images on %s overflow the socket's buffer, and best-effort ones are lost: run sysctl "
             "-w net.core.rmem_max=8388608 and restart the bridge, or use a compressed topic",
             images->topic.name);
    pthread_mutex_unlock(&images->lock);
    subscription_check(images->subscription, &health->problem);
}
