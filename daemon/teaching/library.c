#include "daemon/teaching/library.h"

#include "core/base/file.h"
#include "core/base/folder.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum { LEAST_FREE_BYTES = 8 << 20 };

bool library_init(struct library *library, struct state *state, struct error *error)
{
    *library = (struct library){.state = state};
    char *folder = library->taught.folder;
    return path_join(folder, state->folder, STATE_TOURS, error) &&
           path_join(library->undo.folder, folder, ".undo", error) &&
           path_join(library->unfinished, folder, ".unfinished", error);
}

void library_release(struct library *library)
{
    tour_set_release(&library->taught);
    tour_set_release(&library->undo);
}

bool library_refresh(struct library *library, struct error *error)
{
    return tour_set_refresh(&library->taught, error) && tour_set_refresh(&library->undo, error);
}

bool library_prepare(struct library *library, struct error *error)
{
    return state_claim(library->state, error) &&
           folder_make(library->taught.folder, STATE_FOLDER_MODE, error) &&
           folder_delete(library->unfinished, error);
}

bool library_delete(struct library *library, const char *folder, struct error *error)
{
    if (rename(folder, library->unfinished))
        return errno == ENOENT || fail_at(folder, error);
    return file_sync_parent(library->unfinished, error) &&
           folder_delete(library->unfinished, error);
}

static long highest_number(const struct tour_set *set)
{
    long highest = 0;
    for (int i = 0; i < set->count; i++) {
        long number = strtol(taught_tour_number(&set->tours[i]), NULL, 10);
        highest = number < INT_MAX ? MAX(highest, number) : highest;
    }
    return highest;
}

long library_next_number(const struct library *library)
{
    long taught = highest_number(&library->taught), removed = highest_number(&library->undo);
    long number = MAX(taught, removed);
    char name[24];
    do
        snprintf(name, sizeof name, "%ld", ++number);
    while (tour_set_uses_name(&library->taught, name, NULL) ||
           tour_set_uses_name(&library->undo, name, NULL));
    return number;
}

const char *library_spelling(const struct library *library, const char *room, struct error *error)
{
    const struct taught_room *known = room_tally_find(&library->taught.tally, room);
    if (known)
        return known->name;
    if (!*room || library->taught.tally.count < MAX_ROOMS)
        return room;
    fail(error, "at most %d rooms can be taught", MAX_ROOMS);
    return NULL;
}

bool library_disk_is_full(const struct library *library)
{
    struct statvfs disk;
    return !statvfs(library->taught.folder, &disk) &&
           (uint64_t)disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}
