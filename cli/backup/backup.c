#include "cli/backup/backup.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/memory/store_file.h"
#include "core/tour/listing.h"
#include "wire/state.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 8, BUSY_MILLISECONDS = 10000, WARMING_BYTES = 1 << 16 };

struct backup {
    const char *state;
    struct backup_writer *writer;
};

/* `path` is in the state folder. A missing file is no failure: it is optional, or was a picture
 * that a recording had not committed. */
static bool add_file(const struct backup *backup, const char *path, struct error *error)
{
    size_t size;
    int file = file_open_regular(path, &size, error);
    if (file < 0)
        return access(path, F_OK) && errno == ENOENT;
    bool ok =
        backup_writer_add(backup->writer, path + strlen(backup->state) + 1, file, path, error);
    close(file);
    return ok;
}

/* A recording only appends to its list, and only rows whose pictures are whole. So the list is
 * taken before the folder is read. */
static bool add_folder(const struct backup *backup, const char *folder, int depth,
                       struct error *error)
{
    char list[PATH_MAX];
    struct listing listing = {0};
    bool ok = (depth < MAX_DEPTH ||
               fail(error, "%s: is nested too deep, or a link that loops", folder)) &&
              path_join(list, folder, STATE_TOUR_LIST, error) && add_file(backup, list, error) &&
              listing_read(&listing, folder, error);
    for (int i = 0; ok && i < listing.count; i++) {
        const struct entry *entry = &listing.entries[i];
        ok = entry->kind == ENTRY_FOLDER
                 ? add_folder(backup, entry->path, depth + 1, error)
                 : !strcmp(entry->name, STATE_TOUR_LIST) || add_file(backup, entry->path, error);
    }
    listing_free(&listing);
    return ok;
}

/* The daemon changes what was taught only under an exclusive lock on this folder. */
static bool add_tours(const struct backup *backup, struct error *error)
{
    char folder[PATH_MAX], provenance[PATH_MAX];
    if (!path_join(folder, backup->state, STATE_TOURS, error) ||
        !path_join(provenance, folder, STATE_TOURS_TRAINED, error))
        return false;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return errno == ENOENT || fail_at(folder, error);
    bool ok = (!flock(lock, LOCK_SH) || fail_at(folder, error)) &&
              add_folder(backup, folder, 0, error) && add_file(backup, provenance, error);
    close(lock);
    return ok;
}

/* Between the two renames of an install (see state_advance_model), the model is still the next. */
static bool add_models(const struct backup *backup, struct error *error)
{
    const char *const tries[] = {STATE_MODEL, STATE_NEXT_MODEL, STATE_MODEL};
    char path[PATH_MAX];
    int file = -1;
    for (size_t i = 0; file < 0 && i < COUNT_OF(tries); i++)
        if (!path_join(path, backup->state, tries[i], error) ||
            ((file = open(path, O_RDONLY | O_CLOEXEC)) < 0 && errno != ENOENT &&
             !fail_at(path, error)))
            return false;
    bool ok = file < 0 || backup_writer_add(backup->writer, STATE_MODEL, file, path, error);
    if (file >= 0)
        close(file);
    return ok && path_join(path, backup->state, STATE_PREVIOUS_MODEL, error) &&
           add_file(backup, path, error);
}

/* The copy keeps the daemon from writing, so the slow reading from the disk is done before it. */
static void read_into_cache(const char *path)
{
    char block[WARMING_BYTES];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    while (file >= 0 && read(file, block, sizeof block) > 0)
        continue;
    if (file >= 0)
        close(file);
}

/* SQLite's online backup, in one step, since it would start again at each write of the daemon. */
static bool copy_database(const char *from, const char *to, struct error *error)
{
    struct store_file source = {.lock = -1}, copy = {.lock = -1};
    read_into_cache(from);
    bool ok =
        store_file_connect(&source, from, error) && store_file_connect(&copy, to, error) &&
        store_file_execute(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", error);
    if (ok) {
        sqlite3_busy_timeout(source.database, BUSY_MILLISECONDS);
        sqlite3_backup *copying =
            sqlite3_backup_init(copy.database, "main", source.database, "main");
        int code = copying ? sqlite3_backup_step(copying, -1) : sqlite3_errcode(copy.database);
        sqlite3_backup_finish(copying);
        ok = code == SQLITE_DONE || fail(error, "cannot copy %s: %s", from, sqlite3_errstr(code));
    }
    store_file_close(&copy);
    store_file_close(&source);
    return ok;
}

/* A descriptor of a new private file beside `path`, whose name is then in `*name`, to free(). */
static int create_beside(const char *path, char **name, struct error *error)
{
    if (!(*name = text_format(error, "%s.XXXXXX.part", path)))
        return -1;
    int file = mkostemps(*name, strlen(".part"), O_CLOEXEC);
    if (file < 0)
        fail_at(path, error);
    return file;
}

static bool add_places(const struct backup *backup, const char *name, const char *archive,
                       struct error *error)
{
    char path[PATH_MAX], *copy;
    if (!path_join(path, backup->state, name, error))
        return false;
    if (access(path, R_OK))
        return errno == ENOENT || fail_at(path, error);
    int file = create_beside(archive, &copy, error);
    bool ok = file >= 0 && copy_database(path, copy, error);
    if (file >= 0) {
        unlink(copy);
        ok = ok && backup_writer_add(backup->writer, name, file, path, error);
        close(file);
    }
    free(copy);
    return ok;
}

static bool check_target(const char *path, struct error *error)
{
    struct stat status;
    return file_check_writable(path, error) &&
           (stat(path, &status) || (S_ISREG(status.st_mode) && !status.st_size) ||
            backup_is_one(path) ||
            fail(error, "%s: is not a backup, and would be overwritten", path));
}

bool backup_write(const char *state_folder, const char *path, struct backup_totals *totals,
                  struct error *error)
{
    char *temporary = NULL, resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    int file = check_target(path, error) ? create_beside(target, &temporary, error) : -1;
    struct backup backup = {state_folder, file < 0 ? NULL : backup_writer_new(file, path, error)};
    bool ok = backup.writer && add_models(&backup, error) &&
              add_places(&backup, STATE_PLACES, target, error) &&
              add_places(&backup, STDIN_PLACES, target, error) && add_tours(&backup, error) &&
              backup_writer_finish(backup.writer, totals, error) &&
              (totals->files || fail(error, "%s: has nothing to back up", state_folder)) &&
              ((!fsync(file) && !rename(temporary, target)) || fail_at(path, error)) &&
              file_sync_parent(target, error);
    backup_writer_free(backup.writer);
    if (file >= 0) {
        close(file);
        if (!ok)
            unlink(temporary);
    }
    free(temporary);
    return ok;
}
