/* What the daemon has published lately, kept so that a page opened or woken later can show it.
 * Its size is bounded. Thread-safe. */
#pragma once

#include "wire/feed.h"

struct history;

struct history *history_new(struct error *error);

/* To be called after each feed_next(). */
void history_follow(struct history *history, const struct feed_view *view,
                    const struct feed_message *message);

/* Keeps a copy of `object` under `name`, with the time as `received`, until the daemon goes. */
void history_keep(struct history *history, const char *name, const json_t *object);

/* A new object: the present `status` and `room` or the reason for the daemon's `absence`, the
 * `timeline` of stays in one room, and the last `hints`. Times are on the clock that gave `now`. */
json_t *history_report(struct history *history);

void history_free(struct history *history);
