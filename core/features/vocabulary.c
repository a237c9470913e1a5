#include "core/features/vocabulary.h"

#include "core/base/numbers.h"

#include <stdalign.h>

struct vocabulary vocabulary_shaped(const struct vocabulary_settings *settings)
{
    int size = settings->components, branches = settings->branches;
    return (struct vocabulary){
        .settings = *settings,
        .reduction = {.size = DESCRIPTOR_SIZE, .columns = size < DESCRIPTOR_SIZE ? size : 0},
        .branches = {.size = size, .columns = branches > 1 ? ROUND_UP(branches, LANES) : 0},
        .leaves = {.size = size, .columns = ROUND_UP(settings->words / branches, LANES)},
    };
}

const uint8_t *vocabulary_reduce(const struct vocabulary *vocabulary, const struct kernels *kernels,
                                 const uint8_t *descriptors, int count, uint8_t *reduced)
{
    if (!vocabulary->reduction.columns)
        return descriptors;
    alignas(64) int16_t scores[WORD_BATCH * DESCRIPTOR_SIZE];
    kernels->dots(descriptors, count, &vocabulary->reduction, NULL, scores);
    kernels->narrow(scores, count * vocabulary->reduction.columns, reduced);
    return reduced;
}

static void find_batch(const struct vocabulary *vocabulary, const struct kernels *kernels,
                       const uint8_t *descriptors, int count, uint16_t *words)
{
    const struct vocabulary_settings *settings = &vocabulary->settings;
    alignas(64) uint8_t reduced[WORD_BATCH * DESCRIPTOR_SIZE];
    alignas(64) int16_t scores[WORD_BATCH * MAX_CENTRES];
    uint8_t branch[WORD_BATCH] = {0}, leaf[WORD_BATCH] = {0};
    const uint8_t *points = vocabulary_reduce(vocabulary, kernels, descriptors, count, reduced);
    if (vocabulary->branches.columns) {
        kernels->dots(points, count, &vocabulary->branches, NULL, scores);
        kernels->best(scores, count, vocabulary->branches.columns, branch);
        const uint8_t last_branch = settings->branches - 1;
        for (int p = 0; p < WORD_BATCH; p++)
            branch[p] = MIN(branch[p], last_branch);
    }
    const int leaves = settings->words / settings->branches, columns = vocabulary->leaves.columns;
    kernels->dots(points, count, &vocabulary->leaves, branch, scores);
    const uint8_t last_leaf = leaves - 1;
    const int assignments = settings->assignments;
    for (int rank = 0; rank < assignments; rank++) {
        uint16_t ranked[WORD_BATCH];
        for (int p = 0; rank && p < count; p++)
            scores[p * columns + leaf[p]] = INT16_MIN;
        kernels->best(scores, count, columns, leaf);
        /* Padding columns never win in a trained model, but a file may hold anything. */
        for (int p = 0; p < WORD_BATCH; p++)
            ranked[p] = branch[p] * (uint16_t)leaves + MIN(leaf[p], last_leaf);
        for (int p = 0; p < count; p++)
            words[p * assignments + rank] = ranked[p];
    }
}

void vocabulary_find_words(const struct vocabulary *vocabulary, const struct kernels *kernels,
                           const uint8_t *descriptors, int count, uint16_t *words)
{
    for (int first = 0; first < count; first += WORD_BATCH)
        find_batch(vocabulary, kernels, descriptors + first * DESCRIPTOR_SIZE,
                   MIN(WORD_BATCH, count - first),
                   words + first * vocabulary->settings.assignments);
}
