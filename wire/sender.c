#include "wire/sender.h"

#include "wire/discovery.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

/* Long enough for a client's last readings to leave. */
enum { LINGER_MILLISECONDS = 200 };

struct sender {
    const struct feed *feed;
    void *context;
    char run[sizeof((struct feed_view *)0)->run]; /* the daemon that `endpoint` is of */

    pthread_mutex_t mutex;    /* guards the rest */
    struct endpoint endpoint; /* empty while no daemon is heard */
    void *socket;             /* opened when first needed, since most clients send nothing */
    bool is_closed;           /* the daemon has no input endpoint that can be reached from here */
    char map[MAX_MAP_NAME_BYTES + 1];
    struct {
        char text[MAX_READING_BYTES];
        size_t size;
        bool waiting;
    } latest[READING_KIND_COUNT];
};

struct sender *sender_new(const struct feed *feed, struct error *error)
{
    struct sender *sender = allocate(1, sizeof *sender, error);
    if (sender) {
        sender->feed = feed;
        sender->context = zmq_ctx_new();
        pthread_mutex_init(&sender->mutex, NULL);
    }
    return sender;
}

void sender_free(struct sender *sender)
{
    if (!sender)
        return;
    if (sender->socket) {
        zmq_setsockopt(sender->socket, ZMQ_LINGER, &(int){LINGER_MILLISECONDS}, sizeof(int));
        zmq_close(sender->socket);
    }
    while (sender->context && zmq_ctx_term(sender->context) && errno == EINTR)
        continue;
    pthread_mutex_destroy(&sender->mutex);
    free(sender);
}

static bool is_connected(struct sender *sender)
{
    if (sender->socket || !*sender->endpoint.text)
        return sender->socket != NULL;
    sender->socket = zmq_socket(sender->context, ZMQ_PUSH);
    /* The feed has reached this daemon with the same keys. */
    if (sender->socket && !address_connect(feed_address(sender->feed), sender->socket,
                                           &sender->endpoint, &(struct error){0})) {
        zmq_close(sender->socket);
        sender->socket = NULL;
    }
    return sender->socket != NULL;
}

/* In the order of their kinds, so that a pose follows the name of its map. */
static void flush(struct sender *sender)
{
    for (enum reading_kind kind = 0; kind < READING_KIND_COUNT; kind++) {
        if (sender->latest[kind].waiting &&
            (!is_connected(sender) || zmq_send(sender->socket, sender->latest[kind].text,
                                               sender->latest[kind].size, ZMQ_DONTWAIT) < 0))
            return;
        sender->latest[kind].waiting = false;
    }
}

void sender_follow(struct sender *sender)
{
    const struct feed_view *view = feed_view(sender->feed);
    const char *run = view->status ? view->run : "";
    pthread_mutex_lock(&sender->mutex);
    if (strcmp(run, sender->run) != 0) {
        snprintf(sender->run, sizeof sender->run, "%s", run);
        zmq_close(sender->socket);
        sender->socket = NULL;
        bool found = discover_among(json_object_get(view->status, "input"), &view->endpoint,
                                    &sender->endpoint, &(struct error){0});
        /* Another machine's local endpoint would be some other program's here. */
        sender->is_closed = view->status && (!found || (view->endpoint.reach == REACH_NETWORK &&
                                                        sender->endpoint.reach != REACH_NETWORK));
        if (!found || sender->is_closed)
            *sender->endpoint.text = '\0';
        sender->latest[READING_MAP].waiting = sender->latest[READING_MAP].size > 0;
    }
    flush(sender);
    pthread_mutex_unlock(&sender->mutex);
}

bool sender_send(struct sender *sender, const struct reading *reading, struct error *error)
{
    char text[MAX_READING_BYTES];
    size_t size = reading_write(reading, text);
    if (!size)
        return fail(error, "%s: %s", reading_kind_name(reading->kind),
                    reading->kind == READING_MAP ? "the name is not UTF-8"
                                                 : "a number is not finite");
    if (!reading_parse(&(struct reading){0}, text, size, error))
        return false;
    pthread_mutex_lock(&sender->mutex);
    if (reading->kind == READING_MAP && strcmp(sender->map, reading->map) != 0) {
        sender->latest[READING_POSE].waiting = false; /* it is in the old map */
        snprintf(sender->map, sizeof sender->map, "%s", reading->map);
    }
    memcpy(sender->latest[reading->kind].text, text, size);
    sender->latest[reading->kind].size = size;
    sender->latest[reading->kind].waiting = true;
    flush(sender);
    bool is_closed = sender->is_closed;
    pthread_mutex_unlock(&sender->mutex);
    return !is_closed || fail(error, "roomd takes no input from this machine: give it a TCP "
                                     "endpoint with 'input' under [sockets]");
}
