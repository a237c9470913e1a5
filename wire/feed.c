#include "wire/feed.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "wire/discovery.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

#define SILENCE_SECONDS 3.0 /* three `status` messages */
#define SEARCH_PERIOD 0.2
#define CLOCK_DRIFT 1e-3 /* far more than two quartz clocks differ */

static const char NOT_HEARD_YET[] = "has not been heard yet";

struct feed {
    struct address address; /* its strings are copies */
    unsigned topics;
    void *context, *socket, *monitor;
    unsigned attempts;
    double heard;        /* the last sign of life, or attempt to connect */
    double search_due;   /* while no daemon is heard */
    double clock_offset; /* our monotonic clock less the daemon's */
    json_t *message;
    struct feed_view view;
};

static void keep(const json_t **slot, json_t *message)
{
    json_decref((json_t *)*slot);
    *slot = json_incref(message);
}

static void forget_daemon(struct feed *feed)
{
    keep(&feed->view.room, NULL);
    keep(&feed->view.pose, NULL);
    keep(&feed->view.status, NULL);
    feed->view.alive = false;
    feed->clock_offset = INFINITY;
}

static void lose_daemon(struct feed *feed, const char *how)
{
    forget_daemon(feed);
    fail(&feed->view.problem, "roomd at %s %s", feed->view.endpoint.text, how);
}

static void disconnect(struct feed *feed)
{
    if (feed->socket) {
        zmq_socket_monitor(feed->socket, NULL, 0);
        zmq_close(feed->socket);
    }
    if (feed->monitor)
        zmq_close(feed->monitor);
    feed->socket = feed->monitor = NULL;
}

static bool open_sockets(struct feed *feed, struct error *error)
{
    char events[32];
    snprintf(events, sizeof events, "inproc://events-%u", feed->attempts++);
    int64_t limit = MAX_MESSAGE_BYTES;
    int linger = 0;
    feed->socket = zmq_socket(feed->context, ZMQ_SUB);
    feed->monitor = zmq_socket(feed->context, ZMQ_PAIR);
    if (!feed->socket || !feed->monitor ||
        zmq_setsockopt(feed->socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit) ||
        zmq_setsockopt(feed->monitor, ZMQ_LINGER, &linger, sizeof linger) ||
        zmq_socket_monitor(feed->socket, events,
                           ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED) ||
        zmq_connect(feed->monitor, events))
        return fail(error, "cannot open a ZeroMQ socket: %s", zmq_strerror(errno));
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        if (feed->topics & 1U << topic && !topic_subscribe(feed->socket, topic, error))
            return false;
    return true;
}

/* A fresh socket also ends what ZeroMQ never recovers from: a half-open TCP connection, or a
 * refused handshake. Fails only if an endpoint cannot be used, as without its keys. */
static bool connect_afresh(struct feed *feed, const char *how)
{
    struct error *problem = &feed->view.problem;
    disconnect(feed);
    forget_daemon(feed);
    bool found = discover_publisher(&feed->address, &feed->view.endpoint, problem);
    feed->heard = clock_seconds(CLOCK_MONOTONIC);
    feed->search_due = feed->heard + SEARCH_PERIOD;
    if (!found)
        return true;
    if (!open_sockets(feed, problem) ||
        !address_connect(&feed->address, feed->socket, &feed->view.endpoint, problem)) {
        disconnect(feed);
        return false;
    }
    if (address_reachable(&feed->view.endpoint, problem))
        lose_daemon(feed, how);
    return true;
}

/* ZeroMQ reconnects by itself, but the next daemon may publish elsewhere. */
static void search(struct feed *feed)
{
    struct endpoint found;
    if (discover_publisher(&feed->address, &found, &(struct error){0}) &&
        (!feed->socket || strcmp(found.text, feed->view.endpoint.text) != 0))
        connect_afresh(feed, NOT_HEARD_YET);
    feed->search_due = clock_seconds(CLOCK_MONOTONIC) + SEARCH_PERIOD;
}

static bool copy_text(const char **copy, const char *text, struct error *error)
{
    *copy = text ? strdup(text) : NULL;
    return *copy || !text || fail(error, "out of memory");
}

static bool start(struct feed *feed, const struct address *address, struct error *error)
{
    for (enum channel channel = CHANNEL_PUBLISH; channel <= CHANNEL_CONTROL; channel++)
        if (address_given(address, channel) &&
            !address_find(address, channel, &(struct endpoint){0}, error))
            return false;
    if (!copy_text(&feed->address.publish, address->publish, error) ||
        !copy_text(&feed->address.control, address->control, error) ||
        !copy_text(&feed->address.key, address->key, error) ||
        !copy_text(&feed->address.server_key, address->server_key, error))
        return false;
    feed->context = zmq_ctx_new();
    return connect_afresh(feed, NOT_HEARD_YET) || fail(error, "%s", feed->view.problem.message);
}

struct feed *feed_new(const struct address *address, unsigned topics, struct error *error)
{
    struct feed *feed = allocate(1, sizeof *feed, error);
    if (!feed)
        return NULL;
    feed->topics = topics | 1U << TOPIC_STATUS;
    if (start(feed, address, error))
        return feed;
    feed_free(feed);
    return NULL;
}

void feed_free(struct feed *feed)
{
    if (!feed)
        return;
    disconnect(feed);
    while (feed->context && zmq_ctx_term(feed->context) && errno == EINTR)
        continue;
    forget_daemon(feed);
    json_decref(feed->message);
    free((char *)feed->address.publish);
    free((char *)feed->address.control);
    free((char *)feed->address.key);
    free((char *)feed->address.server_key);
    free(feed);
}

const struct feed_view *feed_view(const struct feed *feed)
{
    return &feed->view;
}

const struct address *feed_address(const struct feed *feed)
{
    return &feed->address;
}

/* The time of arrival would make a message look new that has waited in a queue. Over TCP the
 * daemon may have another clock: the quickest recent message sets the offset. */
static double time_of_capture(struct feed *feed, double now)
{
    double theirs = (double)field_stamp(feed->message, "monotonic") / NANOSECONDS_PER_SECOND;
    if (feed->view.endpoint.reach == REACH_IPC)
        return MIN(theirs, now);
    feed->clock_offset = MIN(feed->clock_offset + CLOCK_DRIFT * (now - feed->heard), now - theirs);
    return theirs + feed->clock_offset;
}

static void take_in(struct feed *feed, struct feed_message *message)
{
    struct feed_view *view = &feed->view;
    double now = clock_seconds(CLOCK_MONOTONIC);
    const char *run = field_text(feed->message, "run");
    if (strcmp(run, view->run) != 0) {
        forget_daemon(feed);
        snprintf(view->run, sizeof view->run, "%s", run);
    }
    bool timed = json_object_get(feed->message, "monotonic");
    message->fields = feed->message;
    message->captured = timed ? time_of_capture(feed, now) : now;
    feed->heard = now;
    view->alive = true;

    double expires = message->captured + frame_lifetime(field_number(view->status, "target_fps"));
    if (message->topic == TOPIC_ROOM) {
        keep(&view->room, feed->message);
        view->room_captured = message->captured;
        view->room_expires = expires;
    } else if (message->topic == TOPIC_POSE) {
        keep(&view->pose, feed->message);
        view->pose_captured = message->captured;
        view->pose_expires = expires;
    } else if (message->topic == TOPIC_STATUS) {
        keep(&view->status, feed->message);
        if (json_is_true(json_object_get(feed->message, "stopping")))
            lose_daemon(feed, "has stopped");
    }
}

static void receive_message(struct feed *feed, struct feed_message *message)
{
    zmq_msg_t frame;
    struct message split;
    zmq_msg_init(&frame);
    if (zmq_msg_recv(&frame, feed->socket, ZMQ_DONTWAIT) >= 0 &&
        message_split(zmq_msg_data(&frame), zmq_msg_size(&frame), &split)) {
        feed->message = message_parse(&split, &feed->view.problem);
        message->topic = split.topic;
        if (feed->message) {
            take_in(feed, message);
        } else {
            forget_daemon(feed);
            feed->heard = clock_seconds(CLOCK_MONOTONIC); /* or "is silent" would hide the cause */
        }
    }
    zmq_msg_close(&frame);
}

/* An event is two frames: its number and value, then the endpoint. */
static void receive_event(struct feed *feed)
{
    uint16_t event = 0;
    if (zmq_recv(feed->monitor, &event, sizeof event, ZMQ_DONTWAIT) < 0)
        return;
    zmq_recv(feed->monitor, NULL, 0, ZMQ_DONTWAIT);
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED)
        feed->heard = clock_seconds(CLOCK_MONOTONIC);
    else if (feed->view.alive)
        lose_daemon(feed, "has gone");
}

static const char *silence(const struct feed *feed)
{
    return feed->view.endpoint.reach == REACH_IPC
               ? "is silent"
               : "is silent: does it publish there, and allow this client's key?";
}

bool feed_next(struct feed *feed, int stop_fd, double deadline, struct feed_message *message)
{
    json_decref(feed->message);
    feed->message = NULL;
    *message = (struct feed_message){0};

    deadline = MIN(deadline, feed->heard + SILENCE_SECONDS);
    if (!feed->view.alive)
        deadline = MIN(deadline, feed->search_due);
    if (feed->view.pose)
        deadline = MIN(deadline, feed->view.pose_expires);
    if (feed->view.room)
        deadline = MIN(deadline, feed->view.room_expires);
    zmq_pollitem_t items[] = {{.fd = stop_fd, .events = ZMQ_POLLIN},
                              {.socket = feed->socket, .events = ZMQ_POLLIN},
                              {.socket = feed->monitor, .events = ZMQ_POLLIN}};
    double seconds = MAX(deadline - clock_seconds(CLOCK_MONOTONIC), 0);
    zmq_poll(items, feed->socket ? 3 : 1, lround(ceil(seconds * 1000)));
    if (items[0].revents)
        return false;

    /* Messages first: what was sent before a disconnection must not revive the daemon. */
    if (items[1].revents)
        receive_message(feed, message);
    else if (items[2].revents)
        receive_event(feed);
    else if (clock_seconds(CLOCK_MONOTONIC) >= feed->heard + SILENCE_SECONDS)
        connect_afresh(feed, silence(feed));
    else if (!feed->view.alive && clock_seconds(CLOCK_MONOTONIC) >= feed->search_due)
        search(feed);
    if (clock_seconds(CLOCK_MONOTONIC) >= feed->view.room_expires)
        keep(&feed->view.room, NULL);
    if (clock_seconds(CLOCK_MONOTONIC) >= feed->view.pose_expires)
        keep(&feed->view.pose, NULL);
    return true;
}
