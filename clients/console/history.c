#include "clients/console/history.h"

#include "clients/console/revisits.h"
#include "core/base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The timeline and the track are sampled, so these counts hold at least ten minutes and one minute,
 * whatever the frame rate and however the room flickers. */
enum { MAX_STAYS = 601, MAX_TRACK_POINTS = 200 };
static const double STAY_SECONDS = 1, TRACK_SECONDS = 0.3;

struct history {
    pthread_mutex_t lock;
    json_t *latest, *timeline, *track;
    struct revisits *revisits;
};

struct history *history_new(struct error *error)
{
    struct revisits *revisits = revisits_new(error);
    struct history *history = revisits ? allocate(1, sizeof *history, error) : NULL;
    if (history)
        *history = (struct history){PTHREAD_MUTEX_INITIALIZER, json_object(), json_array(),
                                    json_array(), revisits};
    else
        revisits_free(revisits);
    return history;
}

static json_t *last_of(const json_t *list)
{
    return json_array_get(list, json_array_size(list) - 1);
}

static void append(json_t *list, json_t *item, size_t limit)
{
    json_array_append_new(list, item);
    if (json_array_size(list) > limit)
        json_array_remove(list, 0);
}

static bool same_text(const json_t *one, const json_t *other, const char *name)
{
    return !strcmp(field_text(one, name), field_text(other, name));
}

/* A stay ends when the labels stop, or with another label once it has lasted STAY_SECONDS. */
static void extend_timeline(struct history *history, const json_t *label, double time)
{
    json_t *last = last_of(history->timeline);
    bool is_open = last && (json_object_get(history->latest, "room") ||
                            time - field_number(last, "from") < STAY_SECONDS);
    if (is_open)
        json_object_set_new(last, "until", json_real(time));
    if (is_open && (time - field_number(last, "from") < STAY_SECONDS ||
                    (same_text(last, label, "room") && same_text(last, label, "state"))))
        return;
    append(history->timeline,
           json_pack("{ss? ss sf sf}", "room", json_string_value(json_object_get(label, "room")),
                     "state", field_text(label, "state"), "from", time, "until", time),
           MAX_STAYS);
}

static void extend_track(struct history *history, const json_t *pose, double time)
{
    const json_t *last = last_of(history->track);
    if (!strcmp(field_text(pose, "state"), "located") &&
        (!last || time - field_number(last, "time") >= TRACK_SECONDS))
        append(history->track,
               json_pack("{ss? sf sf sf}", "map", json_string_value(json_object_get(pose, "map")),
                         "x", field_number(pose, "x"), "y", field_number(pose, "y"), "time", time),
               MAX_TRACK_POINTS);
}

static void keep(struct history *history, const char *name, const json_t *object)
{
    /* A published status may arrive after a later one that was asked for. */
    const json_t *kept = json_object_get(history->latest, name);
    if (!strcmp(name, "status") && same_text(kept, object, "run") &&
        field_stamp(kept, "monotonic") > field_stamp(object, "monotonic"))
        return;
    json_t *copy = json_deep_copy(object);
    json_object_set_new(copy, "received", json_real(clock_seconds(CLOCK_MONOTONIC)));
    json_object_set_new(history->latest, name, copy);
}

static void take_in(struct history *history, const struct feed_message *message)
{
    if (message->topic == TOPIC_ROOM)
        extend_timeline(history, message->fields, message->captured);
    if (message->topic == TOPIC_POSE)
        extend_track(history, message->fields, message->captured);
    if (message->topic != TOPIC_HINT && message->topic != TOPIC_KEYFRAME)
        keep(history, topic_name(message->topic), message->fields);
    revisits_follow(history->revisits, message);
}

void history_follow(struct history *history, const struct feed_view *view,
                    const struct feed_message *message)
{
    pthread_mutex_lock(&history->lock);
    if (message->fields)
        take_in(history, message);
    if (!view->room)
        json_object_del(history->latest, "room");
    if (!view->pose)
        json_object_del(history->latest, "pose");
    if (view->alive) {
        json_object_del(history->latest, "absence");
    } else {
        json_object_clear(history->latest);
        json_object_set_new(history->latest, "absence", json_string(view->problem.message));
    }
    pthread_mutex_unlock(&history->lock);
}

void history_keep_status(struct history *history, const json_t *status)
{
    pthread_mutex_lock(&history->lock);
    if (!json_object_get(history->latest, "absence"))
        keep(history, "status", status);
    pthread_mutex_unlock(&history->lock);
}

void history_keep_snapshot(struct history *history, const json_t *reply,
                           const struct attachment *jpeg)
{
    pthread_mutex_lock(&history->lock);
    const json_t *label = json_object_get(history->latest, "room");
    if (label) {
        keep(history, "snapshot", reply);
        revisits_keep_picture(history->revisits, field_text(label, "run"),
                              field_integer(reply, "frame"), jpeg);
    }
    pthread_mutex_unlock(&history->lock);
}

json_t *history_present(struct history *history)
{
    pthread_mutex_lock(&history->lock);
    json_t *report = json_deep_copy(history->latest);
    json_object_set_new(report, "now", json_real(clock_seconds(CLOCK_MONOTONIC)));
    pthread_mutex_unlock(&history->lock);
    return report;
}

json_t *history_past(struct history *history)
{
    pthread_mutex_lock(&history->lock);
    json_t *report =
        json_pack("{sf so so so}", "now", clock_seconds(CLOCK_MONOTONIC), "timeline",
                  json_deep_copy(history->timeline), "track", json_deep_copy(history->track),
                  "revisits", revisits_report(history->revisits));
    pthread_mutex_unlock(&history->lock);
    return report;
}

bool history_picture(struct history *history, const char *id, struct attachment *jpeg,
                     struct error *error)
{
    pthread_mutex_lock(&history->lock);
    bool found = revisits_picture(history->revisits, id, jpeg, error);
    pthread_mutex_unlock(&history->lock);
    return found;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    json_decref(history->latest);
    json_decref(history->timeline);
    json_decref(history->track);
    revisits_free(history->revisits);
    pthread_mutex_destroy(&history->lock);
    free(history);
}
