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

struct model_paths {
    char model[PATH_MAX], previous[PATH_MAX], next[PATH_MAX];
};

static bool find_models(const char *folder, struct model_paths *paths, struct error *error)
{
    return path_join(paths->model, folder, STATE_MODEL, error) &&
           path_join(paths->previous, folder, STATE_PREVIOUS_MODEL, error) &&
           path_join(paths->next, folder, STATE_NEXT_MODEL, error);
}

/* After a crash or a failure: the next model fills whichever place it can without a loss. */
static void settle_next_model(const char *folder)
{
    struct model_paths paths;
    if (find_models(folder, &paths, &(struct error){0}))
        (void)rename(paths.next, access(paths.model, F_OK) ? paths.model : paths.previous);
}

bool state_advance_model(const struct state *state, struct error *error)
{
    struct model_paths paths;
    if (!find_models(state->folder, &paths, error))
        return false;
    /* With a link, there is a model at every instant. FAT has no links. */
    bool kept = access(paths.model, F_OK) ||
                ((!unlink(paths.previous) || errno == ENOENT) &&
                 (!link(paths.model, paths.previous) || !rename(paths.model, paths.previous)));
    if (kept && !rename(paths.next, paths.model))
        return file_sync_parent(paths.model, error);
    fail_at(paths.model, error);
    settle_next_model(state->folder);
    return false;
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
        settle_next_model(state->folder);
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
