#include "core/memory/store_file.h"

#include "core/base/file.h"
#include "core/base/grow.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x726d706c /* "rmpl" */, FORMAT_VERSION = 2, BUSY_MILLISECONDS = 500 };

/* UPGRADES[n] turns format n into n + 1, and a new file goes through them all. There are three
 * tables so that a change of worth rewrites no features, and loading reads no keypoints. */
static const char *const UPGRADES[FORMAT_VERSION] = {
    "CREATE TABLE keyframes (id INTEGER PRIMARY KEY, worth INTEGER NOT NULL, run TEXT NOT NULL,"
    " frame INTEGER NOT NULL, stamp INTEGER NOT NULL, room TEXT NOT NULL);"
    "CREATE TABLE summaries (id INTEGER PRIMARY KEY, layout BLOB NOT NULL, terms BLOB NOT NULL);"
    "CREATE TABLE spots (id INTEGER PRIMARY KEY, kinds BLOB NOT NULL, positions BLOB NOT NULL,"
    " patches BLOB NOT NULL);"
    "CREATE TRIGGER forget AFTER DELETE ON keyframes BEGIN"
    " DELETE FROM summaries WHERE id = old.id; DELETE FROM spots WHERE id = old.id; END;",

    "ALTER TABLE summaries RENAME layout TO gist; ALTER TABLE summaries RENAME terms TO words;"
    "ALTER TABLE spots RENAME patches TO descriptors; ALTER TABLE spots RENAME TO keypoints;"
    "ALTER TABLE keyframes ADD revisits INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE keyframes ADD map TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE keyframes ADD x REAL; ALTER TABLE keyframes ADD y REAL;"
    "ALTER TABLE keyframes ADD heading REAL; ALTER TABLE keyframes ADD covariance BLOB;"
    "ALTER TABLE keyframes ADD odom_epoch INTEGER; ALTER TABLE keyframes ADD odom_x REAL;"
    "ALTER TABLE keyframes ADD odom_y REAL; ALTER TABLE keyframes ADD odom_heading REAL;",
};

/* A rollback journal, since a write-ahead log would put every keyframe on the SD card twice. */
#define TUNING                                                                                     \
    "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"       \
    "PRAGMA cache_size = -512;"

enum contents {
    CONTENTS_UNREADABLE,
    CONTENTS_DAMAGED,
    CONTENTS_NOT_OURS,
    CONTENTS_EMPTY,
    CONTENTS_OURS
};

static bool is_damage(const struct store_file *file)
{
    int code = sqlite3_errcode(file->database);
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
}

bool store_file_failed(const struct store_file *file, struct error *error)
{
    int code = sqlite3_errcode(file->database), cause = sqlite3_system_errno(file->database);
    fail(error, "%s: %s", file->name, sqlite3_errmsg(file->database));
    if (is_damage(file))
        return fail(error, "%s; 'roomctl places --clear' starts afresh", error->message);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return fail(error, "%s (%s)", error->message, strerror(cause));
    return false;
}

bool store_file_execute(const struct store_file *file, const char *sql, struct error *error)
{
    return sqlite3_exec(file->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           store_file_failed(file, error);
}

static enum contents judge_header(struct store_file *file, sqlite3_stmt *header,
                                  struct error *error)
{
    int application = sqlite3_column_int(header, 0), version = sqlite3_column_int(header, 1);
    if (application == 0 && sqlite3_column_int(header, 2) == 0)
        return CONTENTS_EMPTY;
    file->version = version;
    if (application != APPLICATION_ID || version < 1)
        fail(error, "%s is another program's database, not a place memory", file->name);
    else if (version > FORMAT_VERSION)
        fail(error, "%s was written by a newer roomd (format %d; this one reads %d)", file->name,
             version, FORMAT_VERSION);
    else
        return CONTENTS_OURS;
    return CONTENTS_NOT_OURS;
}

/* Even a reader asks to write, as it may have to undo what a crash left half done. */
static bool open_database(struct store_file *file, const char *path)
{
    return sqlite3_open_v2(path ? path : "", &file->database, SQLITE_OPEN_READWRITE, NULL) ==
               SQLITE_OK &&
           sqlite3_busy_timeout(file->database, BUSY_MILLISECONDS) == SQLITE_OK;
}

static enum contents connect_to(struct store_file *file, const char *path, struct error *error)
{
    static const char query[] = "SELECT *, (SELECT count(*) FROM sqlite_schema)"
                                " FROM pragma_application_id, pragma_user_version";
    sqlite3_stmt *header = NULL;
    enum contents contents;
    if (open_database(file, path) &&
        sqlite3_prepare_v2(file->database, query, -1, &header, NULL) == SQLITE_OK &&
        sqlite3_step(header) == SQLITE_ROW) {
        contents = judge_header(file, header, error);
    } else {
        contents = is_damage(file) ? CONTENTS_DAMAGED : CONTENTS_UNREADABLE;
        store_file_failed(file, error);
    }
    sqlite3_finalize(header);
    return contents;
}

static bool name_file(struct store_file *file, const char *path, struct error *error)
{
    const char *name = path ? path : "the temporary place memory";
    *file = (struct store_file){.name = text_format(error, "%s", name), .lock = -1};
    return file->name;
}

/* flock() is independent of the fcntl() locks that SQLite takes, so readers are not kept out. */
static bool claim(struct store_file *file, int flags, struct error *error)
{
    file->lock = open(file->name, O_RDONLY | O_CLOEXEC | flags, 0660);
    if (file->lock >= 0 && flock(file->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return fail(error, "%s: %s", file->name,
                errno == EWOULDBLOCK ? "in use by a running roomd" : strerror(errno));
}

bool store_file_connect(struct store_file *file, const char *path, struct error *error)
{
    return name_file(file, path, error) &&
           (open_database(file, path) || store_file_failed(file, error));
}

/* In one transaction, which closing the file rolls back after a failure. */
static bool upgrade(struct store_file *file, struct error *error)
{
    char header[96];
    snprintf(header, sizeof header, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, FORMAT_VERSION);
    bool upgraded = store_file_execute(file, "PRAGMA auto_vacuum = INCREMENTAL; BEGIN", error);
    while (upgraded && file->version < FORMAT_VERSION)
        upgraded = store_file_execute(file, UPGRADES[file->version++], error);
    return upgraded && store_file_execute(file, header, error);
}

bool store_file_open(struct store_file *file, const char *path, struct error *error)
{
    if (!name_file(file, path, error) || (path && !claim(file, O_CREAT, error)))
        return false;
    enum contents contents = connect_to(file, path, error);
    if ((contents != CONTENTS_EMPTY && contents != CONTENTS_OURS) ||
        !store_file_execute(file, TUNING, error))
        return false;
    return file->version == FORMAT_VERSION || upgrade(file, error);
}

void store_file_close(struct store_file *file)
{
    sqlite3_close(file->database);
    if (file->lock >= 0)
        close(file->lock);
    free(file->name);
}

bool store_file_in_use(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool in_use = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    close(descriptor);
    return in_use;
}

bool store_file_is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool remove_file(const char *path, struct error *error)
{
    return unlink(path) == 0 || errno == ENOENT || fail_at(path, error);
}

bool store_file_delete(const struct store_file *file, struct error *error)
{
    if (file->lock < 0)
        return true; /* a temporary one goes when it is closed */
    char *journal = text_format(error, "%s-journal", file->name);
    bool deleted = journal && remove_file(file->name, error) && remove_file(journal, error) &&
                   file_sync_parent(file->name, error);
    free(journal);
    return deleted;
}

bool store_file_erase(const char *path, struct error *error)
{
    if (store_file_is_missing(path))
        return true;
    struct store_file file;
    bool erased = name_file(&file, path, error) && claim(&file, 0, error) &&
                  connect_to(&file, path, error) != CONTENTS_NOT_OURS &&
                  store_file_delete(&file, error);
    store_file_close(&file);
    return erased;
}

#define SURVEY(column)                                                                             \
    "SELECT " column ", count(*), min(stamp), max(stamp) FROM keyframes GROUP BY 1 ORDER BY "      \
    "min(id)"

/* Rows are sorted before the first is returned, but the read lock is held to the last: `visit`
 * should not dawdle. */
static bool visit_groups(const struct store_file *file, enum store_grouping grouping,
                         void (*visit)(void *context, const struct store_group *group),
                         void *context, struct error *error)
{
    sqlite3_stmt *rows;
    const char *query = grouping == STORE_BY_RUN ? SURVEY("run") : SURVEY("room");
    if (sqlite3_prepare_v2(file->database, query, -1, &rows, NULL) != SQLITE_OK)
        return store_file_failed(file, error);
    int code;
    while ((code = sqlite3_step(rows)) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(rows, 0);
        visit(context,
              &(struct store_group){name ? name : "", sqlite3_column_int(rows, 1),
                                    sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)});
    }
    bool complete = code == SQLITE_DONE || store_file_failed(file, error);
    sqlite3_finalize(rows);
    return complete;
}

bool store_file_survey(const char *path, enum store_grouping grouping,
                       void (*visit)(void *context, const struct store_group *group), void *context,
                       struct error *error)
{
    struct store_file file;
    if (store_file_is_missing(path))
        return true;
    if (!name_file(&file, path, error))
        return false;
    enum contents contents = connect_to(&file, path, error);
    bool surveyed =
        contents == CONTENTS_EMPTY ||
        (contents == CONTENTS_OURS && visit_groups(&file, grouping, visit, context, error));
    store_file_close(&file);
    return surveyed;
}
