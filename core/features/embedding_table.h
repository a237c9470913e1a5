/* Many embeddings in 8 bits, for comparing a frame's with all of them at once. */
#pragma once

#include "core/base/numbers.h"
#include "core/kernels/row_sum.h"

struct embedding_table {
    int count, width;
    int8_t *values; /* by element and then entry, embedding_table_stride() apart */
    float *scales;  /* of each entry */
};

static inline int embedding_table_stride(const struct embedding_table *table)
{
    return ROUND_UP(table->count, LANES);
}

/* It lives in `arena`, which the caller checks. */
struct embedding_table embedding_table_new(int count, int width, struct arena *arena);

/* Stores the direction of `embedding`, with the length `length`. */
void embedding_table_set(const struct embedding_table *table, int entry, const float *embedding,
                         float length);

void embedding_table_get(const struct embedding_table *table, int entry, float *embedding);

/* Scratch memory for one thread. It lives in `arena`, which the caller checks. */
struct embedding_search {
    const struct embedding_table *table;
    struct row_sum sum;
    float *similarities; /* of each entry, from -1 to 1 */
};

struct embedding_search embedding_search_new(const struct embedding_table *table,
                                             struct arena *arena);

/* Fills `similarities` with the dot products of a unit embedding. */
void embedding_search_compare(const struct embedding_search *search, const struct kernels *kernels,
                              const float *embedding);
