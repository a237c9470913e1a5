#include "daemon/teaching/library.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/tour/listing.h"
#include "core/tour/names.h"
#include "daemon/json.h"
#include "daemon/teaching/tour_folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool library_init(struct library *library, struct state *state, struct error *error)
{
    *library = (struct library){.state = state};
    return path_join(library->folder, state->folder, "tours", error);
}

void library_release(struct library *library)
{
    json_decref(library->known);
    library->known = NULL;
}

/* Differs after any change to the tour's list, by the daemon or by hand. */
static json_t *fingerprint_of(const char *folder)
{
    char list[PATH_MAX];
    struct stat status = {0};
    if (path_join(list, folder, TOUR_LIST, &(struct error){0}))
        stat(list, &status);
    return json_pack("[IIII]", (json_int_t)status.st_ino, (json_int_t)status.st_size,
                     (json_int_t)status.st_ctim.tv_sec, (json_int_t)status.st_ctim.tv_nsec);
}

static json_t *look_at(const struct library *library, const char *folder)
{
    json_t *before = json_object_get(library->known, folder), *fingerprint = fingerprint_of(folder);
    json_t *tour = json_object_get(before, "tour");
    bool holds = json_equal(fingerprint, json_object_get(before, "fingerprint")) &&
                 !json_object_get(tour, "error");
    return json_pack("{soso}", "fingerprint", fingerprint, "tour",
                     holds ? json_incref(tour) : tour_folder_describe(folder));
}

static bool refresh(struct library *library, struct error *error)
{
    struct listing listing = {0};
    if ((!access(library->folder, F_OK) || errno != ENOENT) &&
        !listing_read(&listing, library->folder, error))
        return false;
    json_t *known = json_object();
    for (const struct entry *entry = listing.entries; entry < listing.entries + listing.count;
         entry++)
        if (entry->kind == ENTRY_FOLDER)
            json_object_set_new_nocheck(known, entry->path, look_at(library, entry->path));
    listing_free(&listing);
    json_decref(library->known);
    library->known = known;
    return true;
}

json_t *library_contents(struct library *library, struct error *error)
{
    if (!refresh(library, error))
        return NULL;
    json_t *rooms = json_array(), *tours = json_array(), *known, *room;
    json_int_t bytes = 0;
    const char *folder;
    size_t index;
    json_object_foreach (library->known, folder, known) {
        json_t *tour = json_object_get(known, "tour");
        json_array_append(tours, tour);
        bytes += field_integer(tour, "bytes");
        json_array_foreach (json_object_get(tour, "rooms"), index, room) {
            json_t *total =
                room_tally(rooms, field_text(room, "name"), field_integer(room, "frames"));
            json_put(total, "tours", json_integer(field_integer(total, "tours") + 1));
        }
    }
    return json_pack("{sososI}", "rooms", rooms, "tours", tours, "bytes", bytes);
}

bool library_prepare(struct library *library, char hidden[PATH_MAX], struct error *error)
{
    return state_claim(library->state, error) &&
           folder_make(library->folder, STATE_FOLDER_MODE, error) &&
           path_join(hidden, library->folder, HIDDEN_TOUR, error) &&
           tour_folder_delete(hidden, error);
}

/* The tour's folder, or NULL. */
static const char *find_tour(const struct library *library, const char *name, json_t **tour)
{
    const char *folder;
    json_t *known;
    json_object_foreach (library->known, folder, known) {
        *tour = json_object_get(known, "tour");
        if (room_names_match(field_text(*tour, "name"), name))
            return folder;
    }
    return NULL;
}

long library_next_number(const struct library *library)
{
    long number = 0;
    const char *folder;
    json_t *entry;
    json_object_foreach (library->known, folder, entry) {
        long taken = strtol(strrchr(folder, '/') + 1, NULL, 10);
        number = taken < INT_MAX ? MAX(number, taken) : number;
    }
    char name[24];
    do
        snprintf(name, sizeof name, "%ld", ++number);
    while (find_tour(library, name, &entry));
    return number;
}

static bool discard(struct library *library, const char *folder, struct error *error)
{
    char hidden[PATH_MAX];
    return library_prepare(library, hidden, error) &&
           (!rename(folder, hidden) || fail_at(folder, error)) && file_sync_parent(hidden, error) &&
           tour_folder_delete(hidden, error);
}

static bool is_readable(const json_t *tour, struct error *error)
{
    const char *cause = field_text(tour, "error");
    return !*cause ||
           fail(error, "%s; mend it, or remove the tour '%s'", cause, field_text(tour, "name"));
}

static bool relabel_each(struct library *library, const char *room, const char *to,
                         struct error *error)
{
    const char *folder;
    json_t *known;
    json_object_foreach (library->known, folder, known) {
        const json_t *tour = json_object_get(known, "tour");
        const json_t *part = entry_named(json_object_get(tour, "rooms"), room);
        if (!part)
            continue;
        bool empties = !to && field_integer(part, "frames") == field_integer(tour, "frames");
        if (!(empties ? discard(library, folder, error)
                      : tour_folder_relabel(folder, room, to, error)))
            return false;
    }
    return true;
}

bool library_relabel(struct library *library, const char *room, const char *to, json_int_t *frames,
                     struct error *error)
{
    json_t *contents = library_contents(library, error), *tour;
    bool ok = contents != NULL;
    size_t index;
    json_array_foreach (json_object_get(contents, "tours"), index, tour)
        ok = ok && is_readable(tour, error);
    const json_t *rooms = json_object_get(contents, "rooms"), *found = entry_named(rooms, room);
    const json_t *merged = to ? entry_named(rooms, to) : NULL;
    *frames = field_integer(found, "frames");
    ok = ok && (found || fail(error, "no room is called '%s'; see 'roomctl rooms'", room)) &&
         state_claim(library->state, error) &&
         relabel_each(library, room, merged && merged != found ? field_text(merged, "name") : to,
                      error);
    json_decref(contents);
    return ok;
}

static const char *need_tour(struct library *library, const char *name, json_t **tour,
                             struct error *error)
{
    if (!refresh(library, error))
        return NULL;
    const char *folder = find_tour(library, name, tour);
    if (!folder)
        fail(error, "no tour is called '%s'; see 'roomctl tours'", name);
    return folder;
}

bool library_remove_tour(struct library *library, const char *name, json_int_t *frames,
                         struct error *error)
{
    json_t *tour = NULL;
    const char *folder = need_tour(library, name, &tour, error);
    *frames = field_integer(tour, "frames");
    return folder && discard(library, folder, error);
}

bool library_rename_tour(struct library *library, const char *name, const char *to,
                         struct error *error)
{
    json_t *tour, *other;
    const char *folder = need_tour(library, name, &tour, error);
    if (!folder || !is_readable(tour, error))
        return false;
    if (find_tour(library, to, &other) && other != tour)
        return fail(error, "another tour is already called '%s'", to);
    if (!state_claim(library->state, error) ||
        !tour_folder_set_name(folder, to, field_integer(tour, "started"), error))
        return false;
    json_put(tour, "name", json_text(to));
    return true;
}
