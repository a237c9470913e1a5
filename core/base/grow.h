/* Arrays and text whose length is not known beforehand. */
#pragma once

#include "core/base/error.h"

/* Makes room for item number `count` in an array that started as NULL and has only ever grown
 * through this function. `array` is the address of the pointer to its items. */
bool array_grow(void *array, size_t count, size_t item_size, struct error *error);

/* Like sprintf() into new memory, to free(). */
char *text_format(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
