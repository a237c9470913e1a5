/* Small arithmetic, and numbers as users type them. */
#pragma once

#include <stdbool.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define ROUND_UP(value, step) (((value) + (step)-1) / (step) * (step))

/* True if the whole of `text` is one finite number. */
bool number_parse(const char *text, double *number);

/* Reads "320x240", with sides of at most four digits. Returns the text after it, or NULL. */
const char *size_parse(const char *text, int *width, int *height);
