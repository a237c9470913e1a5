#include "daemon/teaching/undo.h"

#include "core/base/file.h"
#include "core/base/folder.h"
#include "core/tour/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The change can be undone exactly while this file exists. */
#define DESCRIPTION ".change"

enum { MAX_LIST_BYTES = 1 << 30 };

bool undo_forget(struct library *library, struct error *error)
{
    char path[PATH_MAX];
    return path_join(path, library->undo.folder, DESCRIPTION, error) &&
           (unlink(path) ? errno == ENOENT || fail_at(path, error)
                         : file_sync_parent(path, error)) &&
           folder_delete(library->undo.folder, error);
}

bool undo_begin(struct library *library, const char *description, struct error *error)
{
    char path[PATH_MAX];
    return undo_forget(library, error) &&
           folder_make(library->undo.folder, STATE_FOLDER_MODE, error) &&
           path_join(path, library->undo.folder, DESCRIPTION, error) &&
           file_replace(path, description, strlen(description), STATE_FILE_MODE, error) &&
           file_sync_parent(library->undo.folder, error);
}

char *undo_description(const struct library *library)
{
    char path[PATH_MAX];
    size_t size;
    struct error ignored;
    return path_join(path, library->undo.folder, DESCRIPTION, &ignored)
               ? (char *)file_read(path, sizeof ignored.message, &size, &ignored)
               : NULL;
}

/* Copies, since a tour may be a link to another disk. A missing file is fine. */
static bool copy_file(const char *name, const char *from, const char *to, struct error *error)
{
    char source[PATH_MAX], target[PATH_MAX];
    if (!path_join(source, from, name, error) || !path_join(target, to, name, error))
        return false;
    if (access(source, F_OK) && errno == ENOENT)
        return true;
    size_t size;
    uint8_t *bytes = file_read(source, MAX_LIST_BYTES, &size, error);
    bool ok = bytes && file_replace(target, bytes, size, STATE_FILE_MODE, error);
    free(bytes);
    return ok;
}

static bool copy_lists(const char *from, const char *to, struct error *error)
{
    return copy_file(TOUR_LABEL, from, to, error) && copy_file(STATE_TOUR_LIST, from, to, error);
}

/* Never over another file: a tour may have been copied in under a removed one's number. */
static bool move(const char *name, const char *from, const char *to, struct error *error)
{
    char source[PATH_MAX], target[PATH_MAX];
    return path_join(source, from, name, error) && path_join(target, to, name, error) &&
           (access(target, F_OK) || fail(error, "%s: is in the way; move it first", target)) &&
           (!rename(source, target) || fail_at(source, error));
}

bool undo_save_lists(struct library *library, const struct taught_tour *tour, struct error *error)
{
    char saved[PATH_MAX];
    /* The label is written even if the tour has no tour.json, so that a first rename is undone. */
    return path_join(saved, library->undo.folder, taught_tour_number(tour), error) &&
           folder_make(saved, STATE_FOLDER_MODE, error) &&
           tour_folder_set_name(saved, tour->label, tour->started, error) &&
           copy_file(STATE_TOUR_LIST, tour->folder, saved, error) && file_sync_parent(saved, error);
}

void undo_take_picture(struct library *library, const struct taught_tour *tour, const char *picture)
{
    char saved[PATH_MAX];
    struct error ignored; /* a picture that stays behind is only unused */
    if (path_join(saved, library->undo.folder, taught_tour_number(tour), &ignored))
        move(picture, tour->folder, saved, &ignored);
}

bool undo_take_tour(struct library *library, const struct taught_tour *tour, struct error *error)
{
    return move(taught_tour_number(tour), library->taught.folder, library->undo.folder, error) &&
           file_sync_parent(tour->folder, error);
}

static bool restore_tour(const struct library *library, const struct entry *saved,
                         struct error *error)
{
    char folder[PATH_MAX];
    if (!path_join(folder, library->taught.folder, saved->name, error))
        return false;
    if (access(folder, F_OK))
        return move(saved->name, library->undo.folder, library->taught.folder, error) &&
               file_sync_parent(folder, error);
    struct listing files;
    bool ok = listing_read(&files, saved->path, error);
    for (int i = 0; ok && i < files.count; i++) {
        const char *name = files.entries[i].name;
        ok = !strcmp(name, STATE_TOUR_LIST) || !strcmp(name, TOUR_LABEL) ||
             move(name, saved->path, folder, error);
    }
    listing_free(&files);
    return ok && copy_lists(saved->path, folder, error);
}

bool undo_apply(struct library *library, struct error *error)
{
    struct listing saved;
    bool ok = listing_read(&saved, library->undo.folder, error);
    for (int i = 0; ok && i < saved.count; i++)
        ok = restore_tour(library, &saved.entries[i], error);
    listing_free(&saved);
    return ok && undo_forget(library, error);
}
