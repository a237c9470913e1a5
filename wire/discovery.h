/* Where a daemon publishes, for a client that may know only where it takes requests. */
#pragma once

#include "wire/address.h"

/* The given publish endpoint; else that of the daemon which control_call() would reach; else, with
 * no endpoint given, where one is likeliest to start. Waits up to a second if it must ask. */
bool discover_publisher(const struct address *address, struct endpoint *endpoint,
                        struct error *error);
