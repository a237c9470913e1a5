/* The place memory's file as a whole: its format, and what can be done without loading it. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

/* A connection with the file's name for errors. */
struct store_file {
    struct sqlite3 *database;
    char *name;
    int lock;    /* a descriptor, or -1 */
    int version; /* of the format; 0 while the file is empty */
};

/* Connects to any SQLite file that exists, or with NULL to a temporary one, and checks nothing.
 * Close it after a failure too. */
bool store_file_connect(struct store_file *file, const char *path, struct error *error);
/* As store_open(). Close it after a failure too. */
bool store_file_open(struct store_file *file, const char *path, struct error *error);
void store_file_close(struct store_file *file);
/* Removes an open file and its journal from their folder. */
bool store_file_delete(const struct store_file *file, struct error *error);
bool store_file_execute(const struct store_file *file, const char *sql, struct error *error);
/* Words SQLite's last error, and returns false. */
bool store_file_failed(const struct store_file *file, struct error *error);

bool store_file_is_missing(const char *path);

/* Whether a process has it open for writing. */
bool store_file_in_use(const char *path);

/* Deletes it, even if it is damaged or the disk is full; not if it is in use, newer or another
 * program's. A missing file is fine. */
bool store_file_erase(const char *path, struct error *error);

/* The keyframes of one run, or of one room. */
struct store_group {
    const char *name; /* empty for those with no room */
    int keyframes;
    int64_t first_stamp, last_stamp;
};

enum store_grouping { STORE_BY_RUN, STORE_BY_ROOM };

/* Calls `visit` for each group, oldest first. Works beside a writer; a missing file has none. */
bool store_file_survey(const char *path, enum store_grouping grouping,
                       void (*visit)(void *context, const struct store_group *group), void *context,
                       struct error *error);
