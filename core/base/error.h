/* The one error type: a message that a user can act on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct error {
    char message[1024];
};

/* Sets the message and returns false, so that a caller can `return fail(...)`. The arguments may
 * include error->message itself, to put context before it. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same with the path and the meaning of errno. */
bool fail_at(const char *path, struct error *error);

/* Zeroed memory to release with free(), or NULL and a message. */
void *allocate(size_t count, size_t size, struct error *error) __attribute__((malloc));
