#include "core/features/embedding_table.h"

#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

struct embedding_table embedding_table_new(int count, int width, struct arena *arena)
{
    struct embedding_table table = {.count = count, .width = width};
    ARENA_ARRAY(arena, table.values, (size_t)width * embedding_table_stride(&table));
    ARENA_ARRAY(arena, table.scales, count);
    return table;
}

void embedding_table_set(const struct embedding_table *table, int entry, const float *embedding,
                         float length)
{
    table->scales[entry] = length / sqrtf(vector_dot(embedding, embedding, table->width) + 1e-30f) *
                           vector_quantise(embedding, table->width, table->values + entry,
                                           embedding_table_stride(table));
}

void embedding_table_get(const struct embedding_table *table, int entry, float *embedding)
{
    const size_t stride = embedding_table_stride(table);
    for (int element = 0; element < table->width; element++)
        embedding[element] = table->scales[entry] * table->values[element * stride + entry];
}

struct embedding_search embedding_search_new(const struct embedding_table *table,
                                             struct arena *arena)
{
    const size_t stride = embedding_table_stride(table);
    struct embedding_search search = {table, row_sum_new(table->width, stride, arena),
                                      arena_take(arena, stride, sizeof(float))};
    for (int element = 0; !arena->failed && element < table->width; element++)
        search.sum.rows[element] = table->values + element * stride;
    return search;
}

void embedding_search_compare(const struct embedding_search *search, const struct kernels *kernels,
                              const float *embedding)
{
    const struct embedding_table *table = search->table;
    float *restrict similarities = search->similarities;
    memcpy(search->sum.weights, embedding, table->width * sizeof *embedding);
    row_sum_compute(&search->sum, kernels, table->width, similarities);
    for (int entry = 0; entry < table->count; entry++) {
        const float similarity = similarities[entry] * table->scales[entry];
        similarities[entry] = CLAMP(similarity, -1.0f, 1.0f);
    }
}
