#include "wire/control.h"

#include "core/base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

/* Long enough for a model to reach a slow SD card. */
static const double USUAL_TIMEOUT = 30;
/* A TCP peer that is absent, or refuses the key, shows as a handshake that never ends. */
static const double CONNECT_TIMEOUT = 3;

static bool wait_for(void *socket, short event, double seconds)
{
    double deadline = clock_seconds(CLOCK_MONOTONIC) + seconds;
    zmq_pollitem_t item = {.socket = socket, .events = event};
    while (seconds > 0 && zmq_poll(&item, 1, (long)(seconds * 1000) + 1) < 0 && errno == EINTR)
        seconds = deadline - clock_seconds(CLOCK_MONOTONIC);
    return item.revents & event;
}

static bool send_request(void *socket, const struct control_request *request, struct error *error)
{
    json_t *object = json_pack("{siss}", "v", PROTOCOL_VERSION, "command", request->command);
    json_object_update_missing(object, request->arguments);
    char *text = json_dumps(object, JSON_COMPACT);
    const struct attachment *sent = &request->sent;
    bool ok = text && zmq_send(socket, text, strlen(text), sent->bytes ? ZMQ_SNDMORE : 0) >= 0 &&
              (!sent->bytes || zmq_send(socket, sent->bytes, sent->size, 0) >= 0);
    if (!ok)
        fail(error, "cannot send the request: %s", zmq_strerror(errno));
    free(text);
    json_decref(object);
    return ok;
}

static bool receive_attachment(void *socket, zmq_msg_t *frame, struct attachment *received,
                               struct error *error)
{
    if (!zmq_msg_more(frame) || zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
        return fail(error, "the daemon's reply lacks its attachment");
    received->size = zmq_msg_size(frame);
    received->bytes = allocate(received->size, 1, error);
    return received->bytes && memcpy(received->bytes, zmq_msg_data(frame), received->size);
}

static json_t *receive_reply(void *socket, struct attachment *received, struct error *error)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT);
    json_t *reply = protocol_parse(zmq_msg_data(&frame), zmq_msg_size(&frame), error);
    const char *refusal = json_string_value(json_object_get(reply, "error"));
    bool ok = false;
    if (!reply)
        fail(error, "the daemon's reply: %s", error->message);
    else if (!json_is_true(json_object_get(reply, "ok")))
        fail(error, "%s", refusal ? refusal : "the daemon refused, and gave no reason");
    else
        ok = !received || receive_attachment(socket, &frame, received, error);
    zmq_msg_close(&frame);
    if (!ok)
        json_decref(reply);
    return ok ? reply : NULL;
}

static json_t *exchange(void *socket, const struct address *address,
                        const struct control_request *request, struct error *error)
{
    struct endpoint endpoint;
    int immediate = 1;
    int64_t limit = MAX_ATTACHMENT_BYTES;
    zmq_setsockopt(socket, ZMQ_IMMEDIATE, &immediate, sizeof immediate);
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
    if (!address_find(address, CHANNEL_CONTROL, &endpoint, error) ||
        !address_reachable(&endpoint, error) || !address_connect(address, socket, &endpoint, error))
        return NULL;
    double timeout = request->timeout > 0 ? request->timeout : USUAL_TIMEOUT;
    bool is_tcp = endpoint.reach != REACH_IPC;
    if (!wait_for(socket, ZMQ_POLLOUT,
                  is_tcp && timeout > CONNECT_TIMEOUT ? CONNECT_TIMEOUT : timeout)) {
        fail(error, "cannot connect to %s: is that roomd's control endpoint%s?", endpoint.text,
             is_tcp ? ", and does it allow this client's key" : "");
        return NULL;
    }
    if (!send_request(socket, request, error))
        return NULL;
    if (wait_for(socket, ZMQ_POLLIN, timeout))
        return receive_reply(socket, request->received, error);
    fail(error, "no answer from %s within %g s", endpoint.text, timeout);
    return NULL;
}

json_t *control_call(const struct address *address, const struct control_request *request,
                     struct error *error)
{
    json_t *reply = NULL;
    void *context = zmq_ctx_new();
    void *socket = context ? zmq_socket(context, ZMQ_REQ) : NULL;
    if (!socket)
        fail(error, "cannot open a socket: %s", zmq_strerror(errno));
    else if (request->sent.size > MAX_ATTACHMENT_BYTES)
        fail(error, "roomd takes at most %d MiB in a request", MAX_ATTACHMENT_BYTES >> 20);
    else
        reply = exchange(socket, address, request, error);
    zmq_close(socket);
    while (context && zmq_ctx_term(context) && errno == EINTR)
        continue;
    json_decref(request->arguments);
    return reply;
}

json_t *control_ask(const struct address *address, const char *command, json_t *arguments,
                    struct error *error)
{
    return control_call(address, &(struct control_request){command, arguments, .timeout = 0},
                        error);
}
