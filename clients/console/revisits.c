#include "clients/console/revisits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REVISITS = 4, REVISIT_GAP_SECONDS = 3 };
enum { RECENT_FRAMES = 64, MAX_KEYFRAMES = 8192, MAX_PICTURES = 1024 };

struct id {
    char text[64];
};

/* But for the list, these are first-in first-out caches: JSON objects whose keys are frames' ids.
 * A picture and the messages about its frame arrive in any order, so all pictures wait among the
 * recent ones, and only on leaving are they kept or dropped. */
struct revisits {
    json_t *list;
    json_t *recent_places, *recent_pictures;
    json_t *wanted; /* keyframes with their place or null, and the frames that a revisit shows */
    json_t *pictures;
};

struct revisits *revisits_new(struct error *error)
{
    struct revisits *revisits = allocate(1, sizeof *revisits, error);
    if (revisits)
        *revisits = (struct revisits){json_array(), json_object(), json_object(), json_object(),
                                      json_object()};
    return revisits;
}

void revisits_free(struct revisits *revisits)
{
    if (!revisits)
        return;
    json_decref(revisits->list);
    json_decref(revisits->recent_places);
    json_decref(revisits->recent_pictures);
    json_decref(revisits->wanted);
    json_decref(revisits->pictures);
    free(revisits);
}

static struct id id_from(const char *run, int64_t frame)
{
    struct id id;
    snprintf(id.text, sizeof id.text, "%.32s-%" PRId64, run, frame);
    return id;
}

static struct id id_of(const json_t *frame)
{
    return id_from(field_text(frame, "run"), field_integer(frame, "frame"));
}

static const char *oldest(json_t *cache)
{
    return json_object_iter_key(json_object_iter(cache));
}

static void put(json_t *cache, const char *id, json_t *value, size_t limit)
{
    json_object_set(cache, id, value ? value : json_null());
    if (json_object_size(cache) > limit)
        json_object_del(cache, oldest(cache));
}

static const json_t *picture_of(const struct revisits *revisits, const char *id)
{
    const json_t *recent = json_object_get(revisits->recent_pictures, id);
    return recent ? recent : json_object_get(revisits->pictures, id);
}

static void want(struct revisits *revisits, const char *id)
{
    put(revisits->wanted, id, json_object_get(revisits->recent_places, id), MAX_KEYFRAMES);
}

/* A revisit keeps the first pair of pictures that there is, so that it holds still on the page. */
static void find_pictures(struct revisits *revisits, json_t *hint)
{
    struct id then = id_of(json_object_get(hint, "match")), now = id_of(hint);
    if (json_object_get(hint, "pictures") || !picture_of(revisits, then.text) ||
        !picture_of(revisits, now.text))
        return;
    json_object_set_new(hint, "pictures", json_pack("[ss]", then.text, now.text));
    want(revisits, now.text);
}

static void find_places(const struct revisits *revisits, json_t *hint)
{
    json_t *then = json_object_get(revisits->wanted, id_of(json_object_get(hint, "match")).text);
    json_t *now = json_object_get(revisits->recent_places, id_of(hint).text);
    if (!json_is_object(then))
        then = json_object_get(json_object_get(hint, "match"), "pose");
    if (json_is_object(then) && now)
        json_object_set_new(hint, "places", json_pack("[OO]", then, now));
}

static const char *matched_room(const json_t *hint)
{
    return field_text(json_object_get(hint, "match"), "room");
}

/* A revisit gives a hint on nearly every frame. Its last one stands for all. */
static void add_hint(struct revisits *revisits, const struct feed_message *message)
{
    json_t *hint = json_deep_copy(message->fields);
    size_t count = json_array_size(revisits->list);
    json_t *last = json_array_get(revisits->list, count - 1);
    bool continues = last && !strcmp(matched_room(last), matched_room(hint)) &&
                     message->captured - field_number(last, "captured") < REVISIT_GAP_SECONDS;
    json_object_set_new(hint, "captured", json_real(message->captured));
    json_object_set_new(hint, "count",
                        json_integer(1 + (continues ? field_integer(last, "count") : 0)));
    find_places(revisits, hint);
    if (last)
        find_pictures(revisits, last);
    if (continues)
        json_object_update_missing(hint, last);
    if (continues || count == MAX_REVISITS)
        json_array_remove(revisits->list, continues ? count - 1 : 0);
    json_array_append_new(revisits->list, hint);
}

void revisits_follow(struct revisits *revisits, const struct feed_message *message)
{
    const json_t *fields = message->fields;
    if (message->topic == TOPIC_HINT) {
        add_hint(revisits, message);
    } else if (message->topic == TOPIC_KEYFRAME && !strcmp(field_text(fields, "event"), "added")) {
        want(revisits, id_of(json_object_get(fields, "keyframe")).text);
    } else if (message->topic == TOPIC_POSE && !strcmp(field_text(fields, "state"), "located")) {
        json_t *place = json_pack("{sO* sf sf}", "map", json_object_get(fields, "map"), "x",
                                  field_number(fields, "x"), "y", field_number(fields, "y"));
        put(revisits->recent_places, id_of(fields).text, place, RECENT_FRAMES);
        json_decref(place);
    }
}

void revisits_keep_picture(struct revisits *revisits, const char *run, int64_t frame,
                           const struct attachment *jpeg)
{
    const char *leaving = oldest(revisits->recent_pictures);
    if (leaving && json_object_get(revisits->wanted, leaving))
        put(revisits->pictures, leaving, json_object_get(revisits->recent_pictures, leaving),
            MAX_PICTURES);
    json_t *bytes = json_stringn_nocheck((const char *)jpeg->bytes, jpeg->size);
    put(revisits->recent_pictures, id_from(run, frame).text, bytes, RECENT_FRAMES);
    json_decref(bytes);
}

bool revisits_picture(const struct revisits *revisits, const char *id, struct attachment *jpeg,
                      struct error *error)
{
    const json_t *bytes = picture_of(revisits, id);
    if (!json_is_string(bytes))
        return fail(error, "that picture is no longer kept");
    jpeg->size = json_string_length(bytes);
    if ((jpeg->bytes = allocate(jpeg->size, 1, error)))
        memcpy(jpeg->bytes, json_string_value(bytes), jpeg->size);
    return jpeg->bytes != NULL;
}

json_t *revisits_report(struct revisits *revisits)
{
    size_t index;
    json_t *hint;
    json_array_foreach (revisits->list, index, hint) {
        const json_t *then = json_array_get(json_object_get(hint, "pictures"), 0);
        if (then && !picture_of(revisits, json_string_value(then)))
            json_object_del(hint, "pictures");
        find_pictures(revisits, hint);
    }
    return json_deep_copy(revisits->list);
}
