/* ZeroMQ endpoints: which kinds roomd accepts, and how far each can be reached. */
#pragma once

#include "core/base/error.h"

enum { MAX_ENDPOINT_BYTES = 288 };

enum endpoint_reach { REACH_IPC, REACH_LOOPBACK, REACH_NETWORK };

struct endpoint {
    enum endpoint_reach reach;
    char text[MAX_ENDPOINT_BYTES]; /* as ZeroMQ wants it */
};

/* Accepts ipc://PATH and tcp://HOST:PORT. */
bool endpoint_parse(struct endpoint *endpoint, const char *text, struct error *error);

/* The socket called `name` in `folder`. */
bool endpoint_in_folder(struct endpoint *endpoint, const char *folder, const char *name,
                        struct error *error);

/* The file of an ipc endpoint. */
const char *endpoint_path(const struct endpoint *endpoint);

bool endpoint_is_ipv6(const struct endpoint *endpoint);

/* Tries an ipc endpoint: 0 if a process listens there, else the errno of connect(). */
int endpoint_probe(const struct endpoint *endpoint);
