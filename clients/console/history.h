/* What the daemon has published lately, kept so that a page opened or woken later can show it.
 * Its size is bounded. Thread-safe. Times are on the clock that gives `now`. */
#pragma once

#include "wire/control.h"
#include "wire/feed.h"

enum { HISTORY_TOPICS = 1 << TOPIC_ROOM | 1 << TOPIC_POSE | 1 << TOPIC_HINT | 1 << TOPIC_KEYFRAME };

struct history;

struct history *history_new(struct error *error);

/* To be called after each feed_next(). */
void history_follow(struct history *history, const struct feed_view *view,
                    const struct feed_message *message);

/* Keep the replies to `status` and `snapshot` requests. */
void history_keep_status(struct history *history, const json_t *status);
void history_keep_snapshot(struct history *history, const json_t *reply,
                           const struct attachment *jpeg);

/* A new object: `now`, and the latest `status`, `room`, `pose` and `snapshot`, each with the time
 * when it was `received`; or the reason for the daemon's `absence`. */
json_t *history_present(struct history *history);

/* A new object: `now`, the `timeline` of stays in one room, the `track` of poses, and `revisits`.
 */
json_t *history_past(struct history *history);

/* A copy, to free(), of a picture that a revisit names. */
bool history_picture(struct history *history, const char *id, struct attachment *jpeg,
                     struct error *error);

void history_free(struct history *history);
