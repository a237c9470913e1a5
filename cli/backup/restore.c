#include "cli/backup/restore.h"

#include "core/base/folder.h"
#include "core/base/numbers.h"
#include "core/memory/store_file.h"
#include "core/model/model.h"
#include "wire/state.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING ".restoring"

/* A journal that stayed behind would be played back into the restored place memory. */
static const char *const parts[] = {STATE_NEXT_MODEL, STATE_MODEL,  STATE_PREVIOUS_MODEL,
                                    STATE_TOURS,      STATE_PLACES, (STATE_PLACES "-journal"),
                                    STATE_STDIN};

static void ignore_group(void *context, const struct store_group *group)
{
    (void)context, (void)group;
}

static bool check_places(const char *staging, const char *name, struct error *error)
{
    char path[PATH_MAX];
    return path_join(path, staging, name, error) &&
           store_file_survey(path, STORE_BY_RUN, ignore_group, NULL, error);
}

/* A faithful backup may still come from a newer release. */
static bool check_is_usable(const char *staging, struct error *error)
{
    char model_path[PATH_MAX];
    if (!path_join(model_path, staging, STATE_MODEL, error))
        return false;
    struct model *model = NULL;
    bool ok = access(model_path, F_OK) || (model = model_load(model_path, error));
    model_free(model);
    return ok && check_places(staging, STATE_PLACES, error) &&
           check_places(staging, STDIN_PLACES, error);
}

/* So that the daemon can write what root has restored. Another member of the daemon's group may not
 * give files away, and need not: the folder is setgid. */
static bool give_to_owner(char *staging, const struct state *state, struct error *error)
{
    struct stat owner;
    if (stat(state->folder, &owner))
        return fail_at(state->folder, error);
    if (geteuid() != 0 || owner.st_uid == 0)
        return true;
    if (fchown(state->lock, owner.st_uid, owner.st_gid))
        return fail_at(state->folder, error);
    FTS *tree = fts_open((char *[]){staging, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok = tree || fail_at(staging, error);
    for (FTSENT *entry; ok && (entry = fts_read(tree));)
        ok = entry->fts_info == FTS_D || /* a folder comes again, after its contents */
             !lchown(entry->fts_path, owner.st_uid, owner.st_gid) ||
             fail_at(entry->fts_path, error);
    if (tree)
        fts_close(tree);
    return ok;
}

static bool move_parts(const char *from, const char *to, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char source[PATH_MAX], target[PATH_MAX];
        if (!path_join(source, from, parts[i], error) || !path_join(target, to, parts[i], error))
            return false;
        if (rename(source, target) && errno != ENOENT)
            return fail_at(source, error);
    }
    return true;
}

static bool swap_in(const char *staging, const struct state *state, char replaced[PATH_MAX],
                    struct error *error)
{
    if (!path_join(replaced, state->folder, "replaced-XXXXXX", error))
        return false;
    if (syncfs(state->lock) || !mkdtemp(replaced) || chmod(replaced, STATE_FOLDER_MODE))
        return fail_at(state->folder, error);
    bool ok = move_parts(state->folder, replaced, error) &&
              move_parts(staging, state->folder, error) && file_sync_parent(staging, error);
    if (!rmdir(replaced))
        *replaced = '\0';
    else if (!ok)
        fail(error, "%s; the earlier state is in %s", error->message, replaced);
    return ok;
}

bool backup_restore(const char *path, const char *state_folder, struct backup_totals *totals,
                    char replaced[PATH_MAX], struct error *error)
{
    char staging[PATH_MAX];
    struct state state = state_in(state_folder);
    umask(0777 & ~STATE_FOLDER_MODE);
    if (!backup_unpack(path, NULL, totals, error) ||
        !path_join(staging, state_folder, STAGING, error))
        return false;
    if (!state_claim(&state, error))
        return state.is_anothers &&
               fail(error, "%s is in use by a running roomd; stop that first", state_folder);
    bool ok = folder_delete(staging, error) && folder_make(staging, STATE_FOLDER_MODE, error) &&
              backup_unpack(path, staging, totals, error) &&
              (check_is_usable(staging, error) || fail(error, "%s: %s", path, error->message)) &&
              give_to_owner(staging, &state, error) && swap_in(staging, &state, replaced, error);
    folder_delete(staging, &(struct error){0});
    state_release(&state);
    return ok;
}
