/* Listening to a daemon that need not run yet, and may restart. */
#pragma once

#include "wire/address.h"
#include "wire/message.h"

struct subscription;

/* `topics` has the bit 1 << topic for each one wanted; `status` is always among them. With only a
 * control endpoint, it asks the daemon where it publishes. */
struct subscription *subscription_new(const struct address *address, unsigned topics,
                                      struct error *error);
void subscription_free(struct subscription *subscription);

/* Waits until `deadline` on CLOCK_MONOTONIC. `*fields` is then the message, to json_decref(), or
 * NULL if none came. */
bool subscription_next(struct subscription *subscription, double deadline, enum topic *topic,
                       json_t **fields, struct error *error);

/* After a silence: false, with the likely cause, unless a daemon is known to be listening. */
bool subscription_has_daemon(const struct subscription *subscription, struct error *error);
