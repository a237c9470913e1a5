/* cmocka with the headers that it needs first, and what most unit tests want besides. */
#pragma once

#include "core/image/image.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's fail() would hide ours. Its fail_msg() is built on that, so it goes too. */
#undef fail
#undef fail_msg

/* Passes if `call` is true or not NULL, and else shows the message of `error`, a struct error. */
#define assert_succeeds(call, error) check_outcome(!!(call), &(error), NULL, __FILE__, __LINE__)
/* Passes if `call` is false or NULL and the message contains `words`. */
#define assert_fails_with(call, error, words)                                                      \
    check_outcome(!!(call), &(error), words, __FILE__, __LINE__)

void check_outcome(bool ok, const struct error *error, const char *words, const char *file,
                   int line);

/* A path in a folder that is removed when the test program ends. Returns `path`. */
char *scratch_path(char path[PATH_MAX], const char *name);

/* Seeded noise, and a frame of a tour such as "sim:seed=2" at the default working size. Release
 * both with image_free(). */
struct image noise_image(int width, int height, uint64_t seed);
struct image tour_image(const char *name, int frame);
