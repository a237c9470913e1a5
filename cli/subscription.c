#include "cli/subscription.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "wire/control.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

/* In seconds: between looks for a daemon, and the silence after which it may have moved. */
static const double SEARCH_PERIOD = 0.2, SILENCE = 2.5, ASKING_TIMEOUT = 1;

struct subscription {
    const struct address *address;
    void *context, *socket;
    struct endpoint endpoint; /* empty until one is known */
    struct error why_unknown;
    double search_due;
};

/* The first that is of the same kind as `control`, or else the first. A daemon names the address
 * that it bound, often 0.0.0.0, so TCP goes to the host at which it answered. */
static bool choose_endpoint(const json_t *offered, const struct endpoint *control,
                            struct endpoint *endpoint, struct error *error)
{
    const char *chosen = "";
    for (size_t index = json_array_size(offered); index--;) {
        const char *text = json_string_value(json_array_get(offered, index));
        if (text && (*text == *control->text || *chosen != *control->text))
            chosen = text;
    }
    if (!endpoint_parse(endpoint, chosen, error))
        return false;
    bool is_wildcard = strstr(chosen, "//0.0.0.0:") || strstr(chosen, "//[::]:");
    if (endpoint->reach == REACH_IPC || !is_wildcard)
        return true;
    const char *host = control->reach == REACH_IPC ? "tcp://127.0.0.1:" : control->text;
    char text[2 * MAX_ENDPOINT_BYTES];
    snprintf(text, sizeof text, "%.*s%s", (int)(strrchr(host, ':') - host), host,
             strrchr(chosen, ':'));
    return endpoint_parse(endpoint, text, error);
}

static bool find_endpoint(const struct address *address, struct endpoint *endpoint,
                          struct error *error)
{
    struct endpoint control;
    if (address_given(address, CHANNEL_PUBLISH))
        return address_find(address, CHANNEL_PUBLISH, endpoint, error);
    if (!address_find(address, CHANNEL_CONTROL, &control, error))
        return false;
    json_t *status = control_call(
        address, &(struct control_request){"status", .timeout = ASKING_TIMEOUT}, error);
    bool found =
        status ? choose_endpoint(json_object_get(status, "publish"), &control, endpoint, error)
               : !address_given(address, CHANNEL_CONTROL) &&
                     address_find(address, CHANNEL_PUBLISH, endpoint, error);
    json_decref(status);
    return found;
}

/* Fails only if an endpoint cannot be used, as without its keys. */
static bool search(struct subscription *subscription, struct error *error)
{
    struct endpoint found;
    bool ok = true;
    if (find_endpoint(subscription->address, &found, &subscription->why_unknown) &&
        strcmp(found.text, subscription->endpoint.text) != 0) {
        if (*subscription->endpoint.text)
            zmq_disconnect(subscription->socket, subscription->endpoint.text);
        subscription->endpoint = found;
        ok = address_connect(subscription->address, subscription->socket, &found, error);
    }
    subscription->search_due = clock_seconds(CLOCK_MONOTONIC) + SEARCH_PERIOD;
    return ok;
}

static bool open_socket(struct subscription *subscription, unsigned topics, struct error *error)
{
    int64_t limit = MAX_MESSAGE_BYTES;
    subscription->context = zmq_ctx_new();
    subscription->socket = zmq_socket(subscription->context, ZMQ_SUB);
    if (!subscription->socket ||
        zmq_setsockopt(subscription->socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit) ||
        zmq_setsockopt(subscription->socket, ZMQ_LINGER, &(int){0}, sizeof(int)))
        return fail(error, "cannot open a socket: %s", zmq_strerror(errno));
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        if ((topic == TOPIC_STATUS || topics >> topic & 1) &&
            !topic_subscribe(subscription->socket, topic, error))
            return false;
    return true;
}

struct subscription *subscription_new(const struct address *address, unsigned topics,
                                      struct error *error)
{
    struct endpoint endpoint;
    for (enum channel channel = CHANNEL_PUBLISH; channel <= CHANNEL_CONTROL; channel++)
        if (address_given(address, channel) && !address_find(address, channel, &endpoint, error))
            return NULL;
    struct subscription *subscription = allocate(1, sizeof *subscription, error);
    if (!subscription)
        return NULL;
    subscription->address = address;
    if (open_socket(subscription, topics, error) && search(subscription, error))
        return subscription;
    subscription_free(subscription);
    return NULL;
}

void subscription_free(struct subscription *subscription)
{
    if (!subscription)
        return;
    zmq_close(subscription->socket);
    zmq_ctx_term(subscription->context);
    free(subscription);
}

static bool receive(struct subscription *subscription, enum topic *topic, json_t **fields,
                    struct error *error)
{
    zmq_msg_t frame;
    struct message message;
    zmq_msg_init(&frame);
    bool known = zmq_msg_recv(&frame, subscription->socket, ZMQ_DONTWAIT) >= 0 &&
                 message_split(zmq_msg_data(&frame), zmq_msg_size(&frame), &message);
    if (known) {
        *topic = message.topic;
        *fields = message_parse(&message, error);
        subscription->search_due = clock_seconds(CLOCK_MONOTONIC) + SILENCE;
    }
    zmq_msg_close(&frame);
    return !known || *fields;
}

bool subscription_next(struct subscription *subscription, double deadline, enum topic *topic,
                       json_t **fields, struct error *error)
{
    *fields = NULL;
    for (double now; !*fields && (now = clock_seconds(CLOCK_MONOTONIC)) < deadline;) {
        double wait = MAX(MIN(deadline, subscription->search_due) - now, 0);
        zmq_pollitem_t item = {.socket = subscription->socket, .events = ZMQ_POLLIN};
        bool ok = zmq_poll(&item, 1, (long)ceil(1000 * wait)) > 0
                      ? receive(subscription, topic, fields, error)
                      : deadline < subscription->search_due || search(subscription, error);
        if (!ok)
            return false;
    }
    return true;
}

bool subscription_has_daemon(const struct subscription *subscription, struct error *error)
{
    const struct endpoint *endpoint = &subscription->endpoint;
    if (!*endpoint->text)
        return fail(error, "%s", subscription->why_unknown.message);
    if (endpoint->reach == REACH_IPC)
        return address_reachable(endpoint, error);
    return fail(error, "nothing comes from %s: does roomd publish there, and allow this client?",
                endpoint->text);
}
