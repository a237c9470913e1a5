/* A daemon's other sockets, for a client that knows one of them. */
#pragma once

#include "wire/address.h"

#include <jansson.h>

/* The given publish endpoint; else that of the daemon which control_call() would reach; else, with
 * no endpoint given, where one is likeliest to start. Waits up to a second if it must ask. */
bool discover_publisher(const struct address *address, struct endpoint *endpoint,
                        struct error *error);

/* From a list in a status: the first of the same kind as `known`, or else the first. A daemon names
 * the address that it bound, often 0.0.0.0, so TCP goes to the host of `known`. */
bool discover_among(const json_t *offered, const struct endpoint *known, struct endpoint *endpoint,
                    struct error *error);
