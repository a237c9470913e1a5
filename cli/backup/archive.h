/* A backup's file: a GNU tar archive. Its first entry names the format, its last is an XXH3
 * checksum of every name and byte before it, and between them are regular files with relative
 * names. */
#pragma once

#include "core/base/error.h"
#include "wire/state.h"

#include <stdint.h>

#define STDIN_PLACES STATE_STDIN "/" STATE_PLACES

struct backup_totals {
    int files;
    int64_t bytes;
};

struct backup_writer;

/* `descriptor` stays the caller's; `path` is for messages. */
struct backup_writer *backup_writer_new(int descriptor, const char *path, struct error *error);
void backup_writer_free(struct backup_writer *writer);
/* Adds what the open file holds now under `name`. `source` is for messages. */
bool backup_writer_add(struct backup_writer *writer, const char *name, int file, const char *source,
                       struct error *error);
bool backup_writer_finish(struct backup_writer *writer, struct backup_totals *totals,
                          struct error *error);

/* Whether the file starts as a backup does. */
bool backup_is_one(const char *path);

/* Checks the whole archive, and unpacks it into `folder`, which is new, unless that is NULL. Only
 * entries that belong in a state folder pass. */
bool backup_unpack(const char *path, const char *folder, struct backup_totals *totals,
                   struct error *error);
