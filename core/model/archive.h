/* The fields of a binary file. Each call measures, writes or reads one, as the mode says, so a
 * format is described once. After a failure nothing more is moved, and counts that are read are 0.
 */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>

struct archive {
    enum { ARCHIVE_MEASURE, ARCHIVE_WRITE, ARCHIVE_READ } mode;
    uint8_t *bytes; /* aligned to ARENA_ALIGNMENT */
    size_t size, position;
    int version; /* of the file's format */
    bool failed;
    struct error *error;
};

static inline bool archive_reading(const struct archive *archive)
{
    return archive->mode == ARCHIVE_READ;
}

/* Fails with "`what` is not valid" unless `holds`. Returns whether all is well so far. */
bool archive_require(struct archive *archive, bool holds, const char *what);

/* Returns where the bytes are to be found: in the file when reading, else at `source`. */
void *archive_span(struct archive *archive, const void *source, size_t size, size_t alignment);

/* Reading points `pointer` into the file. */
#define ARCHIVE_ARRAY(archive, pointer, count)                                                     \
    ((pointer) =                                                                                   \
         archive_span(archive, pointer, (size_t)(count) * sizeof *(pointer), ARENA_ALIGNMENT))

/* Reading copies into `field`. */
void archive_value(struct archive *archive, void *field, size_t size);
void archive_count(struct archive *archive, int *field, int minimum, int maximum, const char *what);

/* Arrays of floats up to 1e9, which keeps every sum that the pipeline forms finite. Weights may be
 * as low as -1e9. */
void archive_floats(struct archive *archive, float **array, size_t length, float minimum);
void archive_weights(struct archive *archive, float **array, size_t length);

/* UTF-8 of 1 to `limit` bytes. */
void archive_text(struct archive *archive, const char **field, int limit, const char *what);
