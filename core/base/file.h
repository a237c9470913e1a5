/* Whole files. Errors name the path. */
#pragma once

#include "core/base/error.h"

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

/* Joins a folder and a name. False if that is too long. */
bool path_join(char path[PATH_MAX], const char *folder, const char *name, struct error *error);

/* The bytes of a regular file and a NUL after them, to free(). NULL if it has more than `limit`. */
uint8_t *file_read(const char *path, size_t limit, size_t *size, struct error *error);

/* The same in two steps, for a caller with its own buffer: a descriptor to close() or -1, and the
 * first `size` bytes. The second step's error does not name the path. */
int file_open_regular(const char *path, size_t *size, struct error *error);
bool file_read_start(int file, void *bytes, size_t size, struct error *error);

/* Writes beside `path`, syncs, and renames: after any failure or crash `path` holds either its old
 * bytes or the new ones. A symbolic link is followed, and a device or pipe is written to directly.
 * The umask applies to `mode`. */
bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode,
                  struct error *error);

/* Whether file_replace() could write there, to be asked before long work. */
bool file_check_writable(const char *path, struct error *error);

/* Like mkdir -p. */
bool folder_make(const char *path, mode_t mode, struct error *error);

/* Makes the creation, renaming or removal of `path` survive a power cut. */
bool file_sync_parent(const char *path, struct error *error);
