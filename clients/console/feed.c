#include "clients/console/feed.h"

#include "wire/control.h"

#include <errno.h>
#include <zmq.h>

/* A daemon publishes its status every second. After a silence it may be at another endpoint. */
enum { SILENCE_MS = 2500 };

/* Given only a control endpoint, that daemon is the one to follow, and not the usual one. */
static bool find_publisher(const struct address *daemon, struct endpoint *endpoint,
                           struct error *error)
{
    if (address_given(daemon, CHANNEL_PUBLISH) || !address_given(daemon, CHANNEL_CONTROL))
        return address_find(daemon, CHANNEL_PUBLISH, endpoint, error);
    struct control_request request = {.command = "status", .timeout = 1};
    json_t *status = control_call(daemon, &request, error);
    const char *first = json_string_value(json_array_get(json_object_get(status, "publish"), 0));
    bool found = first && endpoint_parse(endpoint, first, error);
    json_decref(status);
    return found;
}

static bool subscribe(void *socket, const struct address *daemon, struct error *error)
{
    struct endpoint endpoint;
    if (!find_publisher(daemon, &endpoint, error))
        return true; /* not yet: the page says why */
    int64_t limit = MAX_MESSAGE_BYTES;
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
    return topic_subscribe(socket, TOPIC_ROOM, error) &&
           topic_subscribe(socket, TOPIC_STATUS, error) &&
           topic_subscribe(socket, TOPIC_HINT, error) &&
           address_connect(daemon, socket, &endpoint, error);
}

static void receive(void *socket, struct history *history)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    struct message message;
    if (zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT) >= 0 &&
        message_split(zmq_msg_data(&frame), zmq_msg_size(&frame), &message)) {
        struct error ignored;
        json_t *object = message_parse(&message, &ignored);
        if (object)
            history_add(history, topic_name(message.topic), object);
    }
    zmq_msg_close(&frame);
}

/* False when told to stop. */
static bool follow_until_silent(void *socket, struct history *history, int stop)
{
    zmq_pollitem_t items[] = {{.socket = socket, .events = ZMQ_POLLIN},
                              {.fd = stop, .events = ZMQ_POLLIN}};
    while (zmq_poll(items, 2, SILENCE_MS) > 0 && !items[1].revents)
        receive(socket, history);
    return !items[1].revents;
}

bool feed_follow(const struct address *daemon, struct history *history, int stop,
                 struct error *error)
{
    void *context = zmq_ctx_new();
    bool ok, again;
    do {
        void *socket = zmq_socket(context, ZMQ_SUB);
        ok = socket ? subscribe(socket, daemon, error)
                    : fail(error, "cannot open a socket: %s", zmq_strerror(errno));
        again = ok && follow_until_silent(socket, history, stop);
        zmq_close(socket);
    } while (again);
    zmq_ctx_term(context);
    return ok;
}
