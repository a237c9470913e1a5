#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fail(struct error *error, const char *format, ...)
{
    struct error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

bool fail_at(const char *path, struct error *error)
{
    return fail(error, "%s: %s", path, strerror(errno));
}

void *allocate(size_t count, size_t size, struct error *error)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        fail(error, "out of memory: cannot allocate %.0f MiB", (double)count * size / (1 << 20));
    return memory;
}
