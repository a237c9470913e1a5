#include "cli/train/model_check.h"

#include "core/base/limits.h"
#include "wire/text.h"

/* The least skill, (accuracy - chance) / (1 - chance), of the mean over rooms. Held-out stretches
 * of a single pass show new views, so a usable model may score well under 1. */
static const double LEAST_SKILL = 1.0 / 3;
/* A room that is right less often than this fails, however good the mean is. */
static const double LEAST_ROOM_ACCURACY = 0.15;
/* Fewer held-out frames than this prove nothing about a room. */
enum { LEAST_CHECKED = 5, CONFUSIONS_NAMED = 3 };

static bool is_judged(const struct model_room *room)
{
    return room->checked >= LEAST_CHECKED;
}

static bool is_failing(const struct model_room *room)
{
    return is_judged(room) && room->right < LEAST_ROOM_ACCURACY * room->checked;
}

static double confusion_of(const struct model_room *room)
{
    return is_judged(room) && room->confused_with >= 0 ? (double)room->confused / room->checked : 0;
}

static void name_confusions(const struct model_summary *summary, struct error *reason)
{
    bool named[MAX_ROOMS] = {false};
    for (int count = 0; count < CONFUSIONS_NAMED; count++) {
        int worst = -1;
        for (int room = 0; room < summary->room_count; room++)
            if (!named[room] && confusion_of(&summary->rooms[room]) >
                                    (worst < 0 ? 0 : confusion_of(&summary->rooms[worst])))
                worst = room;
        if (worst < 0)
            return;
        named[worst] = true;
        const struct model_room *room = &summary->rooms[worst];
        fail(reason, "%s%s '%.80s' is taken for '%.80s' (%.0f%%)", reason->message,
             count ? "," : ":", room->name, summary->rooms[room->confused_with].name,
             100 * confusion_of(room));
    }
}

/* By the mean over rooms, so that naming the largest room everywhere earns nothing. */
static bool check_mean(const struct model_summary *summary, struct error *reason)
{
    double sum = 0;
    int judged = 0;
    for (int i = 0; i < summary->room_count; i++)
        if (is_judged(&summary->rooms[i])) {
            sum += (double)summary->rooms[i].right / summary->rooms[i].checked;
            judged++;
        }
    double chance = judged ? 1.0 / summary->room_count : 0;
    if (!judged || sum / judged >= chance + LEAST_SKILL * (1 - chance))
        return true;
    fail(reason, "the average room is right in only %.0f%% of its frames", 100 * sum / judged);
    name_confusions(summary, reason);
    return false;
}

static bool check_each(const struct model_summary *summary, struct error *reason)
{
    *reason->message = '\0';
    for (int i = 0; i < summary->room_count; i++) {
        const struct model_room *room = &summary->rooms[i];
        if (!is_failing(room))
            continue;
        fail(reason, "%s%s'%.80s' is right in only %.0f%% of its frames", reason->message,
             *reason->message ? "; " : "", room->name, 100.0 * room->right / room->checked);
        if (room->confused_with >= 0)
            fail(reason, "%s, and is taken for '%.80s'", reason->message,
                 summary->rooms[room->confused_with].name);
    }
    return !*reason->message;
}

bool model_check(const struct model_summary *summary, struct error *reason)
{
    return check_mean(summary, reason) && check_each(summary, reason);
}

void model_check_add_fields(const struct model_summary *summary, json_t *object)
{
    struct error reason;
    json_t *failing = json_array();
    for (int i = 0; i < summary->room_count; i++)
        if (is_failing(&summary->rooms[i]))
            json_array_append_new(failing, json_text(summary->rooms[i].name));
    json_object_set_new(object, "poor",
                        json_text(model_check(summary, &reason) ? NULL : reason.message));
    json_object_set_new(object, "failing_rooms", failing);
}
