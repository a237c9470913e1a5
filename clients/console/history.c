#include "clients/console/history.h"

#include "core/base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STAYS = 200, MAX_HINTS = 6, STALE_SECONDS = 3 };

struct history {
    pthread_mutex_t lock;
    json_t *latest, *timeline, *hints;
};

struct history *history_new(struct error *error)
{
    struct history *history = allocate(1, sizeof *history, error);
    if (history)
        *history =
            (struct history){PTHREAD_MUTEX_INITIALIZER, json_object(), json_array(), json_array()};
    return history;
}

static void append(json_t *list, json_t *item, size_t limit)
{
    json_array_append_new(list, item);
    if (json_array_size(list) > limit)
        json_array_remove(list, 0);
}

static bool is_fresh(const json_t *object, const char *key, double now)
{
    return object && now - json_number_value(json_object_get(object, key)) < STALE_SECONDS;
}

static void extend_timeline(json_t *timeline, const json_t *message, double now)
{
    json_t *room = json_object_get(message, "room"), *state = json_object_get(message, "state");
    json_t *last = json_array_get(timeline, json_array_size(timeline) - 1);
    if (is_fresh(last, "until", now) && json_equal(json_object_get(last, "room"), room) &&
        json_equal(json_object_get(last, "state"), state))
        json_object_set_new(last, "until", json_real(now));
    else
        append(
            timeline,
            json_pack("{sO? sO? sf sf}", "room", room, "state", state, "from", now, "until", now),
            MAX_STAYS);
}

void history_add(struct history *history, const char *topic, json_t *message)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    json_object_set_new(message, "received", json_real(now));
    pthread_mutex_lock(&history->lock);
    if (!strcmp(topic, "room"))
        extend_timeline(history->timeline, message, now);
    if (json_is_true(json_object_get(message, "stopping"))) {
        json_object_clear(history->latest);
        json_decref(message);
    } else if (!strcmp(topic, "hint")) {
        append(history->hints, message, MAX_HINTS);
    } else {
        json_object_set_new(history->latest, topic, message);
    }
    pthread_mutex_unlock(&history->lock);
}

json_t *history_report(struct history *history)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    pthread_mutex_lock(&history->lock);
    json_t *report =
        json_pack("{sf so so}", "now", now, "timeline", json_deep_copy(history->timeline), "hints",
                  json_deep_copy(history->hints));
    const char *topic;
    json_t *message;
    json_object_foreach(history->latest, topic, message) if (is_fresh(message, "received", now))
        json_object_set_new(report, topic, json_deep_copy(message));
    pthread_mutex_unlock(&history->lock);
    return report;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    json_decref(history->latest);
    json_decref(history->timeline);
    json_decref(history->hints);
    pthread_mutex_destroy(&history->lock);
    free(history);
}
