#include "core/base/grow.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool array_grow(void *array, size_t count, size_t item_size, struct error *error)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return true;
    void *items;
    memcpy(&items, array, sizeof items);
    if (!(items = reallocarray(items, count ? 2 * count : 1, item_size)))
        return fail(error, "out of memory");
    memcpy(array, &items, sizeof items);
    return true;
}

char *text_format(struct error *error, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return text;
    fail(error, "out of memory");
    return NULL;
}
