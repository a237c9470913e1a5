/* Many allocations that end together. After one fails, it and all later ones give NULL, so a caller
 * may make several and check once. */
#pragma once

#include "core/base/error.h"

enum { ARENA_ALIGNMENT = 64 };

/* Starts zeroed. */
struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* Zeroed and aligned to a cache line. */
void *arena_take(struct arena *arena, size_t count, size_t size);
#define ARENA_ARRAY(arena, pointer, count) ((pointer) = arena_take(arena, count, sizeof *(pointer)))

bool arena_check(const struct arena *arena, struct error *error);
void arena_free(struct arena *arena);
