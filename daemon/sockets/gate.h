/* Who may connect. Every socket that the daemon binds goes through the gate, which keeps ipc
 * sockets to the owner and group, and TCP beyond loopback to clients whose keys are listed. */
#pragma once

#include "wire/endpoint.h"

#include <stdint.h>

enum { MAX_LISTENER_ENDPOINTS = 8 };

struct gate;

/* `key` is the daemon's secret key file, and `clients` the folder of allowed public keys. Both or
 * neither may be NULL; with both, all TCP uses CURVE, also on loopback. */
struct gate *gate_new(const char *key, const char *clients, struct error *error);
/* Once every listener is freed. Waits for their queues to drain, for at most their linger. */
void gate_free(struct gate *gate);

/* ZeroMQ's, for inproc sockets. */
void *gate_context(const struct gate *gate);

/* Whether the rules allow an endpoint. Binds nothing. */
bool gate_check(const struct gate *gate, const char *endpoint, struct error *error);

struct listener_settings {
    int type; /* ZMQ_PULL and so on */
    const char *const *endpoints;
    int endpoint_count;
    int64_t max_message_bytes;     /* a peer that sends more is disconnected */
    int send_queue, receive_queue; /* messages for each peer */
};

/* A bound socket, for one thread at a time. */
struct listener;

/* Replaces only a socket file that nobody listens on. From any thread. */
struct listener *listener_open(struct gate *gate, const struct listener_settings *settings,
                               struct error *error);
/* Also removes its socket files. */
void listener_free(struct listener *listener);

void *listener_socket(const struct listener *listener);
/* As bound, with an absolute path or the port that was chosen for `*`. NULL past the last. */
const char *listener_endpoint(const struct listener *listener, int index);
