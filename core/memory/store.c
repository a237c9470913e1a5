/* Keyframes as rows. Blobs are the arrays of view.h, and are checked as they are read. */
#include "core/memory/store.h"

#include "core/memory/store_file.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored blobs are little-endian");

enum statement {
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
    SET_WORTH,
    TRIM,
    STATEMENT_COUNT
};

/* Where one has parameters, the first is a number. */
static const char *const SQL[STATEMENT_COUNT] = {
    [READ_NEXT] = ("SELECT id, worth, layout, terms FROM keyframes JOIN summaries USING (id)"
                   " WHERE id > ? ORDER BY id LIMIT 1"),
    [READ_KEYPOINTS] = "SELECT kinds, positions, patches FROM spots WHERE id = ?",
    [READ_IDENTITY] = "SELECT run, frame, stamp, room FROM keyframes WHERE id = ?",
    [BEGIN] = "BEGIN",
    [COMMIT] = "COMMIT",
    [ROLLBACK] = "ROLLBACK",
    [INSERT_KEYFRAME] = "INSERT INTO keyframes VALUES (?, ?, ?, ?, ?, ?)",
    [INSERT_SUMMARY] = "INSERT INTO summaries VALUES (?, ?, ?)",
    [INSERT_KEYPOINTS] = "INSERT INTO spots VALUES (?, ?, ?, ?)",
    [DELETE] = "DELETE FROM keyframes WHERE id = ?",
    [SET_WORTH] = "UPDATE keyframes SET worth = ?2 WHERE id = ?1",
    [TRIM] = ("DELETE FROM keyframes WHERE id IN"
              " (SELECT id FROM keyframes ORDER BY worth DESC, id DESC LIMIT -1 OFFSET ?)"),
};

struct store {
    struct store_file file;
    sqlite3_stmt *statements[STATEMENT_COUNT];
};

struct store *store_open(const char *path, struct error *error)
{
    struct store *store = allocate(1, sizeof *store, error);
    if (!store)
        return NULL;
    bool ready = store_file_open(&store->file, path, error);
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
    const void *blob = sqlite3_column_blob(row, column);
    if (!blob || (size_t)sqlite3_column_bytes(row, column) != size)
        return false;
    memcpy(target, blob, size);
    return true;
}

static bool read_summary(sqlite3_stmt *row, struct stored_keyframe *keyframe)
{
    struct index_key *key = &keyframe->view.key;
    size_t count = sqlite3_column_bytes(row, 3) / sizeof(struct visual_word);
    keyframe->id = sqlite3_column_int64(row, 0);
    keyframe->worth = sqlite3_column_int64(row, 1);
    key->word_count = count;
    bool sound = keyframe->id < INT64_MAX / 2 && count <= MAX_KEYPOINTS &&
                 read_blob(row, 2, key->gist, GIST_BYTES) &&
                 read_blob(row, 3, key->words, count * sizeof(struct visual_word));
    for (size_t i = 0; sound && i < count; i++)
        sound = key->words[i].id < WORD_COUNT;
    return sound;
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

static bool read_text(sqlite3_stmt *row, int column, char *target, size_t size)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text && (size_t)snprintf(target, size, "%s", text) < size;
}

static bool read_identity(sqlite3_stmt *row, struct keyframe *identity)
{
    identity->frame.number = sqlite3_column_int64(row, 1);
    identity->frame.stamp = sqlite3_column_int64(row, 2);
    return read_text(row, 0, identity->run, sizeof identity->run) &&
           read_text(row, 3, identity->room, sizeof identity->room);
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

    sqlite3_stmt *coarse = statement_for(store, INSERT_SUMMARY, keyframe->id);
    sqlite3_bind_blob(coarse, 2, key->gist, GIST_BYTES, SQLITE_STATIC);
    sqlite3_bind_blob(coarse, 3, key->words, key->word_count * sizeof(struct visual_word),
                      SQLITE_STATIC);

    sqlite3_stmt *fine = statement_for(store, INSERT_KEYPOINTS, keyframe->id);
    sqlite3_bind_blob(fine, 2, keypoints->first, sizeof keypoints->first, SQLITE_STATIC);
    sqlite3_bind_blob(fine, 3, keypoints->positions,
                      keypoint_count(keypoints) * sizeof(struct position), SQLITE_STATIC);
    sqlite3_bind_blob(fine, 4, keypoints->descriptors,
                      keypoint_count(keypoints) * sizeof(struct descriptor), SQLITE_STATIC);

    return run(store, names, error) && run(store, coarse, error) && run(store, fine, error);
}

bool store_delete(struct store *store, int64_t id, struct error *error)
{
    return run(store, statement_for(store, DELETE, id), error);
}

bool store_set_worth(struct store *store, int64_t id, int64_t worth, struct error *error)
{
    sqlite3_stmt *update = statement_for(store, SET_WORTH, id);
    sqlite3_bind_int64(update, 2, worth);
    return run(store, update, error);
}

bool store_trim(struct store *store, int count, struct error *error)
{
    return run(store, statement_for(store, TRIM, count), error) &&
           (sqlite3_changes(store->file.database) == 0 ||
            store_file_execute(&store->file, "PRAGMA incremental_vacuum", error));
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
