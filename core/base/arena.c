#include "core/base/arena.h"

#include <stdint.h>
#include <stdlib.h>

struct arena_block {
    struct arena_block *next;
};

void *arena_take(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    struct arena_block *block = NULL;
    if (!arena->failed && !__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX)
        block = calloc(1, bytes + ARENA_ALIGNMENT);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    /* malloc's own alignment leaves room for the link. */
    return (char *)block + (ARENA_ALIGNMENT - (uintptr_t)block % ARENA_ALIGNMENT);
}

bool arena_check(const struct arena *arena, struct error *error)
{
    return !arena->failed || fail(error, "out of memory");
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
