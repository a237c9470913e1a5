#include "clients/console/history.h"

#include "core/base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STAYS = 200, MAX_REVISITS = 4, REVISIT_GAP_SECONDS = 3 };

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

static json_t *stamped_copy(const json_t *object)
{
    json_t *copy = json_deep_copy(object);
    json_object_set_new(copy, "received", json_real(clock_seconds(CLOCK_MONOTONIC)));
    return copy;
}

/* A stay ends when another begins, or when the labels stop. */
static void extend_timeline(struct history *history, const json_t *label, double time)
{
    json_t *last = json_array_get(history->timeline, json_array_size(history->timeline) - 1);
    const json_t *before = json_object_get(history->latest, "room");
    const json_t *room = json_object_get(label, "room");
    const char *state = field_text(label, "state");
    if (before)
        json_object_set_new(last, "until", json_real(time));
    if (!before || !json_equal(json_object_get(before, "room"), room) ||
        strcmp(field_text(before, "state"), state) != 0)
        append(history->timeline,
               json_pack("{ss? ss sf sf}", "room", json_string_value(room), "state", state, "from",
                         time, "until", time),
               MAX_STAYS);
}

static const char *matched_room(const json_t *hint)
{
    return field_text(json_object_get(hint, "match"), "room");
}

/* A revisit gives a hint on nearly every frame. Its last one stands for all, with their `count`. */
static void extend_revisits(json_t *hints, json_t *hint)
{
    size_t index = json_array_size(hints) - 1;
    const json_t *last = json_array_get(hints, index);
    bool continues =
        last && !strcmp(matched_room(last), matched_room(hint)) &&
        field_number(hint, "received") - field_number(last, "received") < REVISIT_GAP_SECONDS;
    json_object_set_new(hint, "count",
                        json_integer(1 + (continues ? field_integer(last, "count") : 0)));
    if (continues)
        json_array_remove(hints, index);
    append(hints, hint, MAX_REVISITS);
}

/* A published status may arrive after a later one that was asked for. Takes `object`. */
static void keep_latest(struct history *history, const char *name, json_t *object)
{
    const json_t *kept = json_object_get(history->latest, name);
    if (!strcmp(name, "status") && !strcmp(field_text(kept, "run"), field_text(object, "run")) &&
        field_stamp(kept, "monotonic") > field_stamp(object, "monotonic"))
        json_decref(object);
    else
        json_object_set_new(history->latest, name, object);
}

static void take_in(struct history *history, const struct feed_message *message)
{
    json_t *copy = stamped_copy(message->fields);
    if (message->topic == TOPIC_ROOM)
        extend_timeline(history, copy, message->captured);
    if (message->topic == TOPIC_HINT)
        extend_revisits(history->hints, copy);
    else
        keep_latest(history, topic_name(message->topic), copy);
}

void history_follow(struct history *history, const struct feed_view *view,
                    const struct feed_message *message)
{
    pthread_mutex_lock(&history->lock);
    if (message->fields)
        take_in(history, message);
    if (!view->room)
        json_object_del(history->latest, "room");
    if (view->alive) {
        json_object_del(history->latest, "absence");
    } else {
        json_object_clear(history->latest);
        json_object_set_new(history->latest, "absence", json_string(view->problem.message));
    }
    pthread_mutex_unlock(&history->lock);
}

void history_keep(struct history *history, const char *name, const json_t *object)
{
    pthread_mutex_lock(&history->lock);
    if (!json_object_get(history->latest, "absence"))
        keep_latest(history, name, stamped_copy(object));
    pthread_mutex_unlock(&history->lock);
}

json_t *history_report(struct history *history)
{
    pthread_mutex_lock(&history->lock);
    json_t *report = json_deep_copy(history->latest);
    json_object_set_new(report, "timeline", json_deep_copy(history->timeline));
    json_object_set_new(report, "hints", json_deep_copy(history->hints));
    json_object_set_new(report, "now", json_real(clock_seconds(CLOCK_MONOTONIC)));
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
