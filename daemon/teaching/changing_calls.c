/* The requests that change what was taught. */
#include "core/base/numbers.h"
#include "core/memory/maintenance.h"
#include "core/memory/store_file.h"
#include "core/tour/names.h"
#include "daemon/sockets/json.h"
#include "daemon/teaching/calls.h"
#include "daemon/teaching/changes.h"
#include "daemon/teaching/undo.h"

static bool report(const struct teaching_call *call, const struct change *change)
{
    json_put(call->reply, "frames", json_integer(change->frames));
    json_put(call->reply, "undo", undo_json(call->library));
    return true;
}

static const struct taught_room *need_room(const struct teaching_call *call, struct error *error)
{
    const struct tour_set *taught = &call->library->taught;
    const struct taught_room *room = room_tally_find(&taught->tally, call->arguments.room);
    for (int i = 0; i < taught->count; i++)
        if (!taught_tour_check(&taught->tours[i], error))
            return NULL; /* it might hold the room too */
    if (!room)
        fail(error, "no room is called '%s'. 'roomctl rooms' lists them", call->arguments.room);
    return room;
}

bool call_rename_room(struct teaching_call *call, struct error *error)
{
    const struct arguments *arguments = &call->arguments;
    const struct taught_room *room = need_room(call, error);
    if (!room)
        return false;
    const struct taught_room *other = room_tally_find(&call->library->taught.tally, arguments->to);
    bool merges = other && other != room;
    struct change change = {.to = merges ? other->name : arguments->to};
    if (merges && (arguments->given & ARGUMENT_MERGE) && !arguments->merge) {
        json_put(call->reply, "would_merge", json_text(other->name));
        return report(call, &change);
    }
    fail(&change.description,
         merges ? "the merge of room '%s' into '%s'" : "the renaming of room '%s' to '%s'",
         room->name, change.to);
    json_put(call->reply, "merged", json_boolean(merges));
    return change_room(call->library, room->name, &change, error) && report(call, &change);
}

bool call_remove_room(struct teaching_call *call, struct error *error)
{
    const struct taught_room *room = need_room(call, error);
    if (!room)
        return false;
    struct change change = {0};
    fail(&change.description, "the removal of room '%s'", room->name);
    return change_room(call->library, room->name, &change, error) && report(call, &change);
}

static bool model_file_has_room(const char *path, const char *room)
{
    struct model *model = path ? model_load(path, &(struct error){0}) : NULL;
    const struct model_summary *summary = model ? model_summary(model) : NULL;
    bool found = false;
    for (int i = 0; summary && i < summary->room_count; i++)
        found = found || room_names_match(summary->rooms[i].name, room);
    model_free(model);
    return found;
}

static json_t *models_with_room(const struct models *models, const char *room)
{
    const char *const paths[] = {models->named, models->installed, models->previous};
    json_t *found = json_array();
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (model_file_has_room(paths[i], room))
            json_array_append_new(found, json_text(paths[i]));
    return found;
}

/* The daemon has at most one of the state folder's place memories open. */
static bool erase_keyframes(const struct teaching_call *call, int *keyframes, struct error *error)
{
    static const char *const names[] = {STATE_PLACES, STATE_STDIN "/" STATE_PLACES};
    const char *room = call->arguments.room;
    bool ok = pipeline_erase_room(call->teaching->pipeline, room, keyframes, error);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        int stored = 0;
        ok = path_join(path, call->library->state->folder, names[i], error) &&
             (store_file_in_use(path) || maintenance_change_room(path, room, NULL, &stored, error));
        *keyframes += stored;
    }
    return ok;
}

/* Only a floor plan says which room they show, and the daemon has none. */
static int count_unnamed_frames(const struct tour_set *set)
{
    int frames = 0;
    for (int i = 0; i < set->count; i++)
        frames += set->tours[i].frames;
    for (int i = 0; i < set->tally.count; i++)
        frames -= set->tally.rooms[i].frames;
    return frames;
}

/* The room may have been removed before, and live on only in undo, the place memory or a model. */
bool call_erase_room(struct teaching_call *call, struct error *error)
{
    struct library *library = call->library;
    const char *room = call->arguments.room;
    bool is_in_undo = room_tally_find(&library->undo.tally, room);
    struct change change = {.is_final = true};
    int keyframes;
    if (!change_room(library, room, &change, error) ||
        (is_in_undo && !undo_forget(library, error)) || !erase_keyframes(call, &keyframes, error))
        return false;
    json_t *models = models_with_room(call->teaching->models, room);
    bool was_known = change.frames || is_in_undo || keyframes || json_array_size(models);
    json_put(call->reply, "keyframes", json_integer(keyframes));
    json_put(call->reply, "still_in", models);
    json_put(call->reply, "unnamed_frames", json_integer(count_unnamed_frames(&library->taught)));
    return (was_known || need_room(call, error)) && report(call, &change);
}

bool call_rename_tour(struct teaching_call *call, struct error *error)
{
    struct change change = {.to = call->arguments.to};
    fail(&change.description, "the renaming of tour '%s' to '%s'", call->tour->name, change.to);
    if (!change_rename_tour(call->library, call->tour, &change, error))
        return false;
    json_put(call->reply, "undo", undo_json(call->library));
    return true;
}

static bool remove_tour(struct teaching_call *call, bool is_final, struct error *error)
{
    struct change change = {.is_final = is_final};
    fail(&change.description, "the removal of tour '%s'", call->tour->name);
    return change_remove_tour(call->library, call->tour, &change, error) && report(call, &change);
}

/* This is how a full disk is mended, so then nothing is kept for undo. */
bool call_remove_tour(struct teaching_call *call, struct error *error)
{
    return remove_tour(call, library_disk_is_full(call->library), error);
}

bool call_erase_tour(struct teaching_call *call, struct error *error)
{
    return remove_tour(call, true, error);
}

/* The stretch, and the part of it from `first` to `last`, which default to its ends. */
static bool find_spans(const struct teaching_call *call, struct span *whole, struct span *part,
                       struct error *error)
{
    const struct arguments *arguments = &call->arguments;
    const struct taught_tour *tour = call->tour;
    if (!taught_tour_check(tour, error))
        return false;
    if ((arguments->given & ARGUMENT_REVISION) && arguments->revision != tour->revision)
        return fail(error, "the tour '%s' has changed since it was listed", tour->name);
    if (arguments->stretch < 1 || arguments->stretch > tour->stretch_count)
        return fail(error, "the tour '%s' has the stretches 1 to %d", tour->name,
                    tour->stretch_count);
    const struct stretch *stretch = &tour->stretches[arguments->stretch - 1];
    *whole = (struct span){tour, stretch->first, stretch->last};
    *part = (struct span){tour, arguments->given & ARGUMENT_FIRST ? arguments->first : whole->first,
                          arguments->given & ARGUMENT_LAST ? arguments->last : whole->last};
    return (whole->first <= part->first && part->first <= part->last &&
            part->last <= whole->last) ||
           fail(error, "stretch %d has the frames %d to %d", arguments->stretch, whole->first,
                whole->last);
}

static bool change_stretch(struct teaching_call *call, const char *verb, const char *to,
                           const struct span *spans, int count, struct error *error)
{
    struct change change = {.to = to};
    fail(&change.description, "the %s of stretch %d in tour '%s'", verb, call->arguments.stretch,
         call->tour->name);
    return change_spans(call->library, spans, count, &change, error) && report(call, &change);
}

bool call_rename_stretch(struct teaching_call *call, struct error *error)
{
    struct span whole, part;
    const char *to = library_spelling(call->library, call->arguments.to, error);
    return to && find_spans(call, &whole, &part, error) &&
           change_stretch(call, "renaming", to, &part, 1, error);
}

bool call_trim_stretch(struct teaching_call *call, struct error *error)
{
    struct span whole = {0}, kept = {0};
    if (!find_spans(call, &whole, &kept, error))
        return false;
    const struct span ends[] = {{whole.tour, whole.first, kept.first - 1},
                                {whole.tour, kept.last + 1, whole.last}};
    return change_stretch(call, "trimming", NULL, ends, 2, error);
}

bool call_drop_stretch(struct teaching_call *call, struct error *error)
{
    struct span whole, part;
    return find_spans(call, &whole, &part, error) &&
           change_stretch(call, "removal", NULL, &part, 1, error);
}

bool call_undo(struct teaching_call *call, struct error *error)
{
    json_t *undone = undo_json(call->library);
    json_put(call->reply, "undone", undone);
    return json_is_null(undone) ? fail(error, "there is no change to undo")
                                : undo_apply(call->library, error);
}
