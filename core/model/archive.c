#include "core/model/archive.h"

#include "core/base/numbers.h"

#include <string.h>
#include <utf8proc.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(int) == 4,
               "model files hold little-endian numbers, and ints of 32 bits");

bool archive_require(struct archive *archive, bool holds, const char *what)
{
    if (!holds && !archive->failed) {
        archive->failed = true;
        fail(archive->error, "%s is not valid", what);
    }
    return !archive->failed;
}

void *archive_span(struct archive *archive, const void *source, size_t size, size_t alignment)
{
    size_t start = ROUND_UP(archive->position, alignment);
    bool fits = archive->mode == ARCHIVE_MEASURE ||
                (start <= archive->size && size <= archive->size - start);
    if (!archive_require(archive, fits, "the length of a stage"))
        return NULL;
    archive->position = start + size;
    if (archive->mode == ARCHIVE_WRITE && size)
        memcpy(archive->bytes + start, source, size);
    return archive_reading(archive) ? archive->bytes + start : (void *)source;
}

void archive_value(struct archive *archive, void *field, size_t size)
{
    const void *stored = archive_span(archive, field, size, 1);
    if (stored && archive_reading(archive))
        memcpy(field, stored, size);
}

void archive_count(struct archive *archive, int *field, int minimum, int maximum, const char *what)
{
    archive_value(archive, field, sizeof *field);
    if (!archive_require(archive, *field >= minimum && *field <= maximum, what))
        *field = 0;
}

void archive_floats(struct archive *archive, float **array, size_t length, float minimum)
{
    if (!ARCHIVE_ARRAY(archive, *array, length) || archive->mode == ARCHIVE_MEASURE)
        return;
    int valid = 1;
    for (size_t i = 0; i < length; i++)
        valid &= ((*array)[i] >= minimum) & ((*array)[i] <= 1e9f);
    archive_require(archive, valid, "a weight");
}

void archive_weights(struct archive *archive, float **array, size_t length)
{
    archive_floats(archive, array, length, -1e9f);
}

void archive_text(struct archive *archive, const char **field, int limit, const char *what)
{
    int length = archive_reading(archive) ? 0 : (int)strlen(*field);
    archive_count(archive, &length, 1, limit, what);
    const char *stored = archive_span(archive, *field, length + 1, 1);
    bool valid = stored && strnlen(stored, length + 1) == (size_t)length &&
                 utf8proc_decompose((const uint8_t *)stored, length, NULL, 0, 0) >= 0;
    *field = archive_require(archive, valid, what) ? stored : "";
}
