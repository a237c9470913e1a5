#include "core/features/projection.h"

#include "core/kernels/row_sum.h"

#include <math.h>
#include <string.h>

struct projector {
    const struct projection *projection;
    const struct kernels *kernels;
    float *similarities;
    struct row_sum sum;
};

struct projector *projector_new(const struct projection *projection, const struct kernels *kernels,
                                struct arena *arena)
{
    struct projector projector = {projection, kernels, NULL, {0}};
    if (projection->kernel == KERNEL_CHI2)
        ARENA_ARRAY(arena, projector.similarities, projection->exemplar_count);
    else
        projector.sum = row_sum_new(projection->bin_count, projection->width, arena);
    struct projector *kept = arena_take(arena, 1, sizeof *kept);
    if (kept)
        *kept = projector;
    return kept;
}

void projection_compare(const struct projection *projection, const struct kernels *kernels,
                        const struct histogram *histogram, float *similarities)
{
    const size_t count = projection->exemplar_count;
    memset(similarities, 0, count * sizeof *similarities);
    for (int e = 0; e < histogram->size; e++) {
        const struct histogram_entry *entry = &histogram->entries[e];
        kernels->add_chi2(projection->exemplars + entry->bin * count, count, entry->count,
                          2 * entry->count * entry->unit, similarities);
    }
}

void projector_embed(struct projector *projector, const struct histogram *histogram,
                     float *embedding)
{
    const struct projection *projection = projector->projection;
    const size_t width = projection->width;
    if (projection->kernel == KERNEL_CHI2) {
        projection_compare(projection, projector->kernels, histogram, projector->similarities);
        memset(embedding, 0, width * sizeof *embedding);
        projector->kernels->add_float_rows(projection->weights, projector->similarities,
                                           projection->exemplar_count, width, embedding);
    } else {
        for (int e = 0; e < histogram->size; e++) {
            const struct histogram_entry *entry = &histogram->entries[e];
            projector->sum.rows[e] = projection->rows + entry->bin * width;
            projector->sum.weights[e] =
                sqrtf(entry->count * entry->unit) * projection->row_scales[entry->bin];
        }
        row_sum_compute(&projector->sum, projector->kernels, histogram->size, embedding);
    }
    for (size_t i = 0; i < width; i++)
        embedding[i] -= projection->offset[i];
}
