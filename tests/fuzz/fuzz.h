/* What every libFuzzer target defines and needs. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A broken promise is a finding, like a crash. */
#define expect(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Larger pictures are valid, but would leave time for little else. */
enum { MAX_FUZZED_PIXELS = 1 << 18 };

/* The input with a NUL after it, to free(). */
static inline char *text_of(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    expect(text);
    return text;
}
