/* Keyframes as rows. Blobs are the arrays of view.h, and are checked as they are read. */
#include "core/memory/store.h"

#include "core/memory/store_file.h"
#include "core/tour/names.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored blobs are little-endian");

enum statement {
    COUNT,
    READ_NEXT,
    READ_KEYPOINTS,
    READ_IDENTITY,
    BEGIN,
    COMMIT,
    ROLLBACK,
    INSERT_KEYFRAME,
    INSERT_SUMMARY,
    INSERT_KEYPOINTS,
    DELETE,
    UPDATE,
    SET_POSE,
    SHRINK,
    RENAME_ROOM,
    ERASE_ROOM,
    STATEMENT_COUNT
};

#define POSE_COLUMNS "map, x, y, heading, covariance, odom_epoch, odom_x, odom_y, odom_heading"

static const char *const SQL[STATEMENT_COUNT] = {
    [COUNT] = "SELECT count(*) FROM keyframes",
    [READ_NEXT] = ("SELECT id, worth, words, map, revisits, x NOT NULL FROM keyframes JOIN "
                   "summaries USING (id)"
                   " WHERE id > ? ORDER BY id LIMIT 1"),
    [READ_KEYPOINTS] = "SELECT kinds, positions, descriptors FROM keypoints WHERE id = ?",
    [READ_IDENTITY] =
        ("SELECT run, frame, stamp, room, " POSE_COLUMNS " FROM keyframes WHERE id = ?"),
    [BEGIN] = "BEGIN",
    [COMMIT] = "COMMIT",
    [ROLLBACK] = "ROLLBACK",
    [INSERT_KEYFRAME] = ("REPLACE INTO keyframes (id, worth, run, frame, stamp, room, revisits)"
                         " VALUES (?, ?, ?, ?, ?, ?, ?)"),
    [INSERT_SUMMARY] = "REPLACE INTO summaries VALUES (?, ?, ?)",
    [INSERT_KEYPOINTS] = "REPLACE INTO keypoints VALUES (?, ?, ?, ?)",
    [DELETE] = "DELETE FROM keyframes WHERE id = ?",
    [UPDATE] = "UPDATE keyframes SET worth = ?2, revisits = ?3 WHERE id = ?1",
    [SET_POSE] = ("UPDATE keyframes SET (" POSE_COLUMNS ") = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
                  " WHERE id = ?1"),
    [RENAME_ROOM] = "UPDATE keyframes SET room = ?2 WHERE room_names_match(room, ?1)",
    [ERASE_ROOM] = "DELETE FROM keyframes WHERE room_names_match(room, ?1)",
    [SHRINK] = ("DELETE FROM keyframes WHERE id IN"
                " (SELECT id FROM keyframes ORDER BY worth DESC, id DESC LIMIT -1 OFFSET ?)"),
};

struct store {
    struct store_file file;
    sqlite3_stmt *statements[STATEMENT_COUNT];
};

static void match_room_names(sqlite3_context *context, int count, sqlite3_value **names)
{
    (void)count;
    const char *a = (const char *)sqlite3_value_text(names[0]);
    const char *b = (const char *)sqlite3_value_text(names[1]);
    sqlite3_result_int(context, a && b && room_names_match(a, b));
}

struct store *store_open(const char *path, struct error *error)
{
    struct store *store = allocate(1, sizeof *store, error);
    if (!store)
        return NULL;
    bool ready = store_file_open(&store->file, path, error) &&
                 (sqlite3_create_function(store->file.database, "room_names_match", 2, SQLITE_UTF8,
                                          NULL, match_room_names, NULL, NULL) == SQLITE_OK ||
                  store_file_failed(&store->file, error));
    for (int i = 0; ready && i < STATEMENT_COUNT; i++)
        ready = sqlite3_prepare_v2(store->file.database, SQL[i], -1, &store->statements[i], NULL) ==
                    SQLITE_OK ||
                store_file_failed(&store->file, error);
    if (ready)
        return store;
    store_free(store);
    return NULL;
}

void store_free(struct store *store)
{
    if (!store)
        return;
    for (int i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(store->statements[i]);
    store_file_close(&store->file);
    free(store);
}

static sqlite3_stmt *statement_for(struct store *store, enum statement which, int64_t number)
{
    sqlite3_bind_int64(store->statements[which], 1, number);
    return store->statements[which];
}

static bool run(struct store *store, sqlite3_stmt *statement, struct error *error)
{
    bool done = sqlite3_step(statement) == SQLITE_DONE || store_file_failed(&store->file, error);
    sqlite3_reset(statement);
    return done;
}

/* Ends a read that stepped with `code`, and whose row, if any, was `sound`. */
static bool end_read(struct store *store, sqlite3_stmt *statement, int code, bool sound,
                     struct error *error)
{
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        store_file_failed(&store->file, error);
    else if (!sound)
        fail(error, "%s: a keyframe is damaged; 'roomctl places --clear' starts afresh",
             store->file.name);
    sqlite3_reset(statement);
    return sound;
}

static bool read_blob(sqlite3_stmt *row, int column, void *target, size_t size)
{
    const void *blob = sqlite3_column_blob(row, column); /* NULL if it is empty */
    if ((size_t)sqlite3_column_bytes(row, column) != size || (size > 0 && !blob))
        return false;
    if (size > 0)
        memcpy(target, blob, size);
    return true;
}

static bool read_text(sqlite3_stmt *row, int column, char *target, size_t size)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text && (size_t)snprintf(target, size, "%s", text) < size;
}

static bool read_summary(sqlite3_stmt *row, struct stored_keyframe *keyframe)
{
    struct index_key *key = &keyframe->view.key;
    size_t count = sqlite3_column_bytes(row, 2) / sizeof(struct visual_word);
    keyframe->id = sqlite3_column_int64(row, 0);
    keyframe->worth = sqlite3_column_int64(row, 1);
    keyframe->identity.frame.has_pose = sqlite3_column_int(row, 5);
    keyframe->revisits = sqlite3_column_int64(row, 4);
    key->word_count = count;
    bool sound =
        keyframe->id < INT64_MAX / 2 && keyframe->revisits >= 0 &&
        keyframe->revisits < INT64_MAX / 2 && count <= MAX_KEYPOINTS &&
        read_text(row, 3, keyframe->identity.frame.map, sizeof keyframe->identity.frame.map) &&
        read_blob(row, 2, key->words, count * sizeof(struct visual_word));
    for (size_t i = 0; sound && i < count; i++)
        sound = key->words[i].id < WORD_COUNT;
    return sound;
}

bool store_count(struct store *store, int *keyframes, struct error *error)
{
    sqlite3_stmt *row = store->statements[COUNT];
    int code = sqlite3_step(row);
    *keyframes = sqlite3_column_int(row, 0);
    return end_read(store, row, code, code == SQLITE_ROW, error);
}

bool store_read_next(struct store *store, int64_t after, struct stored_keyframe *keyframe,
                     struct error *error)
{
    sqlite3_stmt *row = statement_for(store, READ_NEXT, after);
    int code = sqlite3_step(row);
    keyframe->id = 0;
    bool sound = code == SQLITE_DONE || (code == SQLITE_ROW && read_summary(row, keyframe));
    return end_read(store, row, code, sound, error);
}

static bool read_keypoints(sqlite3_stmt *row, struct keypoints *keypoints)
{
    bool sound =
        read_blob(row, 0, keypoints->first, sizeof keypoints->first) && keypoints->first[0] == 0;
    for (int kind = 0; sound && kind < KEYPOINT_KIND_COUNT; kind++)
        sound = keypoints->first[kind] <= keypoints->first[kind + 1];
    return sound && keypoint_count(keypoints) <= MAX_KEYPOINTS &&
           read_blob(row, 1, keypoints->positions,
                     keypoint_count(keypoints) * sizeof(struct position)) &&
           read_blob(row, 2, keypoints->descriptors,
                     keypoint_count(keypoints) * sizeof(struct descriptor));
}

bool store_read_keypoints(struct store *store, int64_t id, struct keypoints *keypoints,
                          struct error *error)
{
    sqlite3_stmt *row = statement_for(store, READ_KEYPOINTS, id);
    int code = sqlite3_step(row);
    return end_read(store, row, code, code == SQLITE_ROW && read_keypoints(row, keypoints), error);
}

/* SQLite stores NAN as NULL. */
static struct pose read_pose(sqlite3_stmt *row, int column)
{
    const bool has_heading = sqlite3_column_type(row, column + 2) != SQLITE_NULL;
    return (struct pose){sqlite3_column_double(row, column), sqlite3_column_double(row, column + 1),
                         has_heading ? sqlite3_column_double(row, column + 2) : NAN};
}

static bool read_identity(sqlite3_stmt *row, struct keyframe *identity)
{
    struct frame *frame = &identity->frame;
    *frame = (struct frame){
        .number = sqlite3_column_int64(row, 1),
        .stamp = sqlite3_column_int64(row, 2),
        .has_pose = sqlite3_column_type(row, 5) != SQLITE_NULL,
        .pose = read_pose(row, 5),
        .has_odometry = sqlite3_column_type(row, 9) != SQLITE_NULL,
        .odometry_epoch = sqlite3_column_int64(row, 9),
        .odometry = read_pose(row, 10),
    };
    return read_text(row, 0, identity->run, sizeof identity->run) &&
           read_text(row, 3, identity->room, sizeof identity->room) &&
           read_text(row, 4, frame->map, sizeof frame->map) &&
           (!frame->has_pose ||
            read_blob(row, 8, frame->pose_covariance, sizeof frame->pose_covariance));
}

bool store_read_identity(struct store *store, int64_t id, struct keyframe *identity,
                         struct error *error)
{
    sqlite3_stmt *row = statement_for(store, READ_IDENTITY, id);
    int code = sqlite3_step(row);
    return end_read(store, row, code, code == SQLITE_ROW && read_identity(row, identity), error);
}

bool store_begin(struct store *store, struct error *error)
{
    return run(store, store->statements[BEGIN], error);
}

bool store_end(struct store *store, bool keep, struct error *error)
{
    if (keep && run(store, store->statements[COMMIT], error))
        return true;
    struct error ignored; /* after some failures SQLite has already rolled back */
    run(store, store->statements[ROLLBACK], &ignored);
    return false;
}

bool store_insert(struct store *store, const struct stored_keyframe *keyframe, struct error *error)
{
    const struct index_key *key = &keyframe->view.key;
    const struct keypoints *keypoints = &keyframe->view.keypoints;

    sqlite3_stmt *names = statement_for(store, INSERT_KEYFRAME, keyframe->id);
    sqlite3_bind_int64(names, 2, keyframe->worth);
    sqlite3_bind_text(names, 3, keyframe->identity.run, -1, SQLITE_STATIC);
    sqlite3_bind_int64(names, 4, keyframe->identity.frame.number);
    sqlite3_bind_int64(names, 5, keyframe->identity.frame.stamp);
    sqlite3_bind_text(names, 6, keyframe->identity.room, -1, SQLITE_STATIC);
    sqlite3_bind_int64(names, 7, keyframe->revisits);

    sqlite3_stmt *coarse = statement_for(store, INSERT_SUMMARY, keyframe->id);
    sqlite3_bind_zeroblob(coarse, 2, 0); /* only format 1 had a global descriptor */
    sqlite3_bind_blob(coarse, 3, key->words, key->word_count * sizeof(struct visual_word),
                      SQLITE_STATIC);

    sqlite3_stmt *fine = statement_for(store, INSERT_KEYPOINTS, keyframe->id);
    sqlite3_bind_blob(fine, 2, keypoints->first, sizeof keypoints->first, SQLITE_STATIC);
    sqlite3_bind_blob(fine, 3, keypoints->positions,
                      keypoint_count(keypoints) * sizeof(struct position), SQLITE_STATIC);
    sqlite3_bind_blob(fine, 4, keypoints->descriptors,
                      keypoint_count(keypoints) * sizeof(struct descriptor), SQLITE_STATIC);

    return run(store, names, error) && run(store, coarse, error) && run(store, fine, error) &&
           store_set_pose(store, keyframe->id, &keyframe->identity.frame, error);
}

bool store_delete(struct store *store, int64_t id, struct error *error)
{
    return run(store, statement_for(store, DELETE, id), error);
}

bool store_update(struct store *store, int64_t id, int64_t worth, int64_t revisits,
                  struct error *error)
{
    sqlite3_stmt *update = statement_for(store, UPDATE, id);
    sqlite3_bind_int64(update, 2, worth);
    sqlite3_bind_int64(update, 3, revisits);
    return run(store, update, error);
}

static void bind_pose(sqlite3_stmt *statement, int parameter, struct pose pose)
{
    sqlite3_bind_double(statement, parameter, pose.x);
    sqlite3_bind_double(statement, parameter + 1, pose.y);
    sqlite3_bind_double(statement, parameter + 2, pose.heading);
}

bool store_set_pose(struct store *store, int64_t id, const struct frame *frame, struct error *error)
{
    sqlite3_clear_bindings(store->statements[SET_POSE]);
    sqlite3_stmt *update = statement_for(store, SET_POSE, id);
    sqlite3_bind_text(update, 2, frame->map, -1, SQLITE_STATIC);
    if (frame->has_pose) {
        bind_pose(update, 3, frame->pose);
        sqlite3_bind_blob(update, 6, frame->pose_covariance, sizeof frame->pose_covariance,
                          SQLITE_STATIC);
    }
    if (frame->has_odometry) {
        sqlite3_bind_int64(update, 7, frame->odometry_epoch);
        bind_pose(update, 8, frame->odometry);
    }
    return run(store, update, error);
}

static bool run_counting(struct store *store, sqlite3_stmt *statement, int *rows,
                         struct error *error)
{
    const bool done = run(store, statement, error);
    *rows = done ? sqlite3_changes(store->file.database) : 0;
    return done;
}

bool store_shrink(struct store *store, int kept, int *deleted, struct error *error)
{
    return run_counting(store, statement_for(store, SHRINK, kept), deleted, error) &&
           store_file_execute(&store->file, "PRAGMA incremental_vacuum", error);
}

bool store_change_room(struct store *store, const char *room, const char *new_name, int *keyframes,
                       struct error *error)
{
    sqlite3_stmt *change = store->statements[new_name ? RENAME_ROOM : ERASE_ROOM];
    sqlite3_bind_text(change, 1, room, -1, SQLITE_STATIC);
    if (new_name)
        sqlite3_bind_text(change, 2, new_name, -1, SQLITE_STATIC);
    return run_counting(store, change, keyframes, error);
}

bool store_scrub(struct store *store, struct error *error)
{
    return store_file_execute(&store->file, "VACUUM", error);
}

bool store_erase(struct store *store, struct error *error)
{
    return store_file_delete(&store->file, error);
}

int64_t store_bytes(const struct store *store)
{
    struct stat status;
    return fstat(store->file.lock, &status) == 0 ? status.st_size : 0;
}
