/* Follows the daemon's messages into the history, across the daemon's restarts. */
#pragma once

#include "clients/console/history.h"
#include "wire/address.h"

/* Returns once the descriptor `stop` is readable. */
bool feed_follow(const struct address *daemon, struct history *history, int stop,
                 struct error *error);
