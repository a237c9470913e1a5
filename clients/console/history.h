/* What the daemon has published lately, kept so that a page opened or woken later can show it.
 * Its size is bounded. Thread-safe. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>

struct history;

struct history *history_new(struct error *error);

/* Takes over `message`. */
void history_add(struct history *history, const char *topic, json_t *message);

/* A new object: the last message under each topic's name unless it is stale, the `timeline` of
 * stays in one room, and the last `hints`. Its times are seconds on the clock that gave `now`. */
json_t *history_report(struct history *history);

void history_free(struct history *history);
