#include "wire/state.h"

#include "core/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct state state_in(const char *folder)
{
    return (struct state){.folder = folder, .lock = -1};
}

static void remove_unfinished_model(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fnmatch("*.model.*.part", entry->d_name, 0))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* True also if there is nothing to rename. */
static bool rename_entry(const char *folder, const char *name, const char *new_name,
                         struct error *error)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (!path_join(from, folder, name, error) || !path_join(to, folder, new_name, error))
        return false;
    return rename(from, to) ? errno == ENOENT || fail_at(from, error) : file_sync_parent(to, error);
}

bool state_advance_model(const struct state *state, struct error *error)
{
    char next[PATH_MAX];
    return path_join(next, state->folder, STATE_NEXT_MODEL, error) &&
           (access(next, F_OK) ||
            (rename_entry(state->folder, STATE_MODEL, STATE_PREVIOUS_MODEL, error) &&
             rename_entry(state->folder, STATE_NEXT_MODEL, STATE_MODEL, error)));
}

bool state_claim(struct state *state, struct error *error)
{
    char path[PATH_MAX];
    state->is_anothers = false;
    if (state->lock >= 0)
        return true;
    if (!folder_make(state->folder, STATE_FOLDER_MODE, error) ||
        !path_join(path, state->folder, STATE_LOCK, error))
        return false;
    state->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, STATE_FILE_MODE);
    if (state->lock < 0)
        return fail_at(path, error);
    if (!flock(state->lock, LOCK_EX | LOCK_NB)) {
        remove_unfinished_model(state->folder);
        state_advance_model(state, error); /* a failure leaves every model whole */
        return true;
    }
    state->is_anothers = errno == EWOULDBLOCK;
    if (state->is_anothers)
        fail(error, "%s is in use by another roomd; give this one its own with --state",
             state->folder);
    else
        fail_at(path, error);
    state_release(state);
    return false;
}

void state_release(struct state *state)
{
    if (state->lock >= 0)
        close(state->lock);
    state->lock = -1;
}
