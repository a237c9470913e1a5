#include "clients/ros2/poses/store.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { APPLICATION_ID = 0x524d5053 /* "RMPS" */, FORMAT_VERSION = 1 };

/* `covariance` is the 6 by 6 matrix by rows, as little-endian doubles. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "covariances are stored as in memory");
static const char SCHEMA[] =
    "BEGIN; CREATE TABLE poses (id INTEGER PRIMARY KEY, run TEXT NOT NULL, frame INTEGER NOT NULL,"
    " stamp INTEGER, map TEXT, frame_id TEXT, stretch INTEGER, x REAL, y REAL, z REAL,"
    " qx REAL, qy REAL, qz REAL, qw REAL, covariance BLOB, UNIQUE (run, frame));"
    " PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT";

#define POSE_COLUMNS "stamp, map, frame_id, stretch, x, y, z, qx, qy, qz, qw, covariance"

enum statement { ADD, TRIM, REMOVE, CLEAR, FIND, STATEMENT_COUNT };

static const char *const STATEMENTS[STATEMENT_COUNT] = {
    [ADD] = ("INSERT OR IGNORE INTO poses (run, frame, " POSE_COLUMNS ")"
             " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
    [TRIM] = "DELETE FROM poses WHERE id IN (SELECT id FROM poses ORDER BY id LIMIT ?)",
    [REMOVE] = "DELETE FROM poses WHERE run = ? AND frame = ?",
    [CLEAR] = "DELETE FROM poses",
    [FIND] = ("SELECT " POSE_COLUMNS " FROM poses WHERE run = ? AND frame = ?"),
};

struct pose_store {
    char *path;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    int64_t capacity, count;
};

static bool failed(struct pose_store *store, struct error *error)
{
    return fail(error, "%s: %s", store->path, sqlite3_errmsg(store->database));
}

static bool execute(struct pose_store *store, const char *sql, struct error *error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           failed(store, error);
}

static bool ask(struct pose_store *store, const char *sql, int64_t *answer, struct error *error)
{
    sqlite3_stmt *statement;
    bool ok = (sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) == SQLITE_OK &&
               sqlite3_step(statement) == SQLITE_ROW) ||
              failed(store, error);
    *answer = ok ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return ok;
}

static bool check_or_create(struct pose_store *store, struct error *error)
{
    int64_t tables, application, version;
    if (!ask(store, "SELECT count(*) FROM sqlite_schema", &tables, error) ||
        !ask(store, "PRAGMA application_id", &application, error) ||
        !ask(store, "PRAGMA user_version", &version, error))
        return false;
    if (!tables && !application && !version) {
        char sql[sizeof SCHEMA + 32];
        snprintf(sql, sizeof sql, SCHEMA, APPLICATION_ID, FORMAT_VERSION);
        return execute(store, sql, error);
    }
    if (application != APPLICATION_ID)
        return fail(error, "%s is not a pose memory of roomd-ros2", store->path);
    return version <= FORMAT_VERSION ||
           fail(error, "%s has format %lld, from a newer roomd-ros2; this one reads format %d",
                store->path, (long long)version, FORMAT_VERSION);
}

static bool prepare(struct pose_store *store, struct error *error)
{
    if (sqlite3_open(store->path, &store->database) != SQLITE_OK)
        return failed(store, error);
    /* With a write-ahead log, a commit waits for no disk. */
    if (!check_or_create(store, error) ||
        !execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", error))
        return false;
    for (int i = 0; i < STATEMENT_COUNT; i++)
        if (sqlite3_prepare_v2(store->database, STATEMENTS[i], -1, &store->statements[i], NULL))
            return failed(store, error);
    return ask(store, "SELECT count(*) FROM poses", &store->count, error);
}

struct pose_store *pose_store_open(const char *path, int64_t capacity, struct error *error)
{
    struct pose_store *store = allocate(1, sizeof *store + strlen(path) + 1, error);
    if (!store)
        return NULL;
    store->path = memcpy(store + 1, path, strlen(path));
    store->capacity = capacity;
    if (prepare(store, error))
        return store;
    pose_store_free(store);
    return NULL;
}

void pose_store_free(struct pose_store *store)
{
    if (!store)
        return;
    for (int i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(store->statements[i]);
    sqlite3_close(store->database);
    free(store);
}

static sqlite3_stmt *about(struct pose_store *store, enum statement which,
                           const struct keyframe_id *id)
{
    sqlite3_stmt *statement = store->statements[which];
    sqlite3_bind_text(statement, 1, id->run, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, id->frame);
    return statement;
}

/* `growth` is what each changed row adds to the count. */
static bool change(struct pose_store *store, sqlite3_stmt *statement, int growth,
                   struct error *error)
{
    bool ok = sqlite3_step(statement) == SQLITE_DONE || failed(store, error);
    if (ok)
        store->count += growth * sqlite3_changes(store->database);
    sqlite3_reset(statement);
    return ok;
}

static bool trim(struct pose_store *store, struct error *error)
{
    if (store->count <= store->capacity)
        return true;
    sqlite3_bind_int64(store->statements[TRIM], 1, store->count - store->capacity);
    return change(store, store->statements[TRIM], -1, error);
}

bool pose_store_add(struct pose_store *store, const struct keyframe_id *id,
                    const struct stored_pose *stored, struct error *error)
{
    const struct pose *pose = &stored->pose;
    sqlite3_stmt *statement = about(store, ADD, id);
    int column = 3;
    sqlite3_bind_int64(statement, column++, pose->stamp);
    sqlite3_bind_text(statement, column++, stored->map, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, column++, pose->frame_id, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, column++, (int64_t)pose->stretch);
    for (int i = 0; i < 3; i++)
        sqlite3_bind_double(statement, column++, pose->position[i]);
    for (int i = 0; i < 4; i++)
        sqlite3_bind_double(statement, column++, pose->orientation[i]);
    sqlite3_bind_blob(statement, column, pose->covariance, sizeof pose->covariance, SQLITE_STATIC);
    return change(store, statement, 1, error) && trim(store, error);
}

bool pose_store_remove(struct pose_store *store, const struct keyframe_id *id, struct error *error)
{
    return change(store, about(store, REMOVE, id), -1, error);
}

bool pose_store_clear(struct pose_store *store, struct error *error)
{
    return change(store, store->statements[CLEAR], -1, error);
}

static void read_name(sqlite3_stmt *row, int column, char name[MAX_POSE_NAME_BYTES])
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    snprintf(name, MAX_POSE_NAME_BYTES, "%s", text ? text : "");
}

static void read_pose(sqlite3_stmt *row, struct stored_pose *stored)
{
    int column = 0;
    struct pose *pose = &stored->pose;
    *pose = (struct pose){.stamp = sqlite3_column_int64(row, column++)};
    read_name(row, column++, stored->map);
    read_name(row, column++, pose->frame_id);
    pose->stretch = (uint64_t)sqlite3_column_int64(row, column++);
    for (int i = 0; i < 3; i++)
        pose->position[i] = sqlite3_column_double(row, column++);
    for (int i = 0; i < 4; i++)
        pose->orientation[i] = sqlite3_column_double(row, column++);
    const void *covariance = sqlite3_column_blob(row, column);
    if (sqlite3_column_bytes(row, column) == sizeof pose->covariance)
        memcpy(pose->covariance, covariance, sizeof pose->covariance);
}

bool pose_store_find(struct pose_store *store, const struct keyframe_id *id, bool *found,
                     struct stored_pose *pose, struct error *error)
{
    sqlite3_stmt *statement = about(store, FIND, id);
    int result = sqlite3_step(statement);
    *found = result == SQLITE_ROW;
    bool ok = *found || result == SQLITE_DONE || failed(store, error);
    if (*found)
        read_pose(statement, pose);
    sqlite3_reset(statement);
    return ok;
}
