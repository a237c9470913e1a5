/* Lloyd's algorithm runs on the same 8-bit kernels that later find the words, so the centres are
 * the best ones for that arithmetic. */
#include "core/learn/kmeans.h"

#include "core/base/numbers.h"
#include "core/learn/linear_algebra.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    LLOYD_ROUNDS = 15,
    COMPONENT_SAMPLES = 30000,
    /* The length of a component's weights. A reduced descriptor is then at most half as long as a
     * whole one, which keeps the words' scores within 16 bits. */
    COMPONENT_NORM = 127,
};

struct points {
    const uint8_t *values;
    int count, size;
    int zero; /* what an element holds for 0 */
};

static void take_arrays(struct dot_matrix *matrix, int copies, struct arena *arena)
{
    ARENA_ARRAY(arena, matrix->weights, (size_t)copies * matrix->columns * matrix->size);
    ARENA_ARRAY(arena, matrix->biases, (size_t)copies * matrix->columns);
}

static void set_component(const struct dot_matrix *reduction, int column, const float *direction,
                          const float *mean)
{
    double bias = 1 << (NARROW_SHIFT - 1);
    for (int e = 0; e < DESCRIPTOR_SIZE; e++) {
        int8_t weight = lrintf(COMPONENT_NORM * direction[e]);
        reduction->weights[dot_matrix_index(DESCRIPTOR_SIZE, column, e)] = weight;
        bias -= weight * mean[e];
    }
    reduction->biases[column] = (int16_t)lrint(bias);
}

static bool learn_reduction(const struct dot_matrix *reduction, const uint8_t *descriptors,
                            int count, struct arena *scratch, struct error *error)
{
    struct matrix samples = matrix_new(MIN(count, COMPONENT_SAMPLES), DESCRIPTOR_SIZE, scratch);
    struct matrix scatter = matrix_new(DESCRIPTOR_SIZE, DESCRIPTOR_SIZE, scratch);
    struct matrix directions = matrix_new(reduction->columns, DESCRIPTOR_SIZE, scratch);
    if (!arena_check(scratch, error))
        return false;
    float mean[DESCRIPTOR_SIZE] = {0}, variances[DESCRIPTOR_SIZE];
    for (int s = 0; s < samples.rows; s++) {
        const uint8_t *descriptor =
            descriptors + (size_t)s * count / samples.rows * DESCRIPTOR_SIZE;
        for (int e = 0; e < DESCRIPTOR_SIZE; e++)
            matrix_row(&samples, s)[e] = descriptor[e];
    }
    matrix_centre(&samples, &samples, mean);
    matrix_add_scatter(&samples, &scatter);
    if (!matrix_top_eigenvectors(&scatter, variances, &directions, error))
        return false;
    for (int c = 0; c < reduction->columns; c++)
        set_component(reduction, c, matrix_row(&directions, c), mean);
    return true;
}

/* Puts a centre at the mean of `members` points, whose elements add up to `sums`. */
static void set_centre(const struct dot_matrix *centres, int column, const int32_t *sums,
                       int members, int zero)
{
    int square = 0, total = 0;
    for (int e = 0; e < centres->size; e++) {
        int weight = (sums[e] + members / 2) / members - zero;
        centres->weights[dot_matrix_index(centres->size, column, e)] = weight;
        square += weight * weight;
        total += weight;
    }
    centres->biases[column] = (int16_t)(-square / 2 - zero * total);
}

static void assign(const struct points *points, const struct dot_matrix *centres,
                   const struct kernels *kernels, uint8_t *nearest)
{
    alignas(64) int16_t scores[WORD_BATCH * MAX_CENTRES];
    for (int first = 0; first < points->count; first += WORD_BATCH) {
        int count = MIN(WORD_BATCH, points->count - first);
        kernels->dots(points->values + (size_t)first * points->size, count, centres, NULL, scores);
        kernels->best(scores, count, centres->columns, nearest + first);
    }
}

static void add_point(const struct points *points, int point, int32_t *restrict sums)
{
    const uint8_t *values = points->values + (size_t)point * points->size;
    for (int e = 0; e < points->size; e++)
        sums[e] += values[e];
}

/* Leaves each point's centre in `nearest`. A centre with no members moves to a random point, which
 * is also how they all start. */
static void cluster(const struct points *points, const struct dot_matrix *centres, int count,
                    const struct kernels *kernels, struct random *random, uint8_t *nearest)
{
    for (int c = 0; c < centres->columns; c++)
        centres->biases[c] = INT16_MIN;
    for (int round = 0; points->count && round <= LLOYD_ROUNDS; round++) {
        int32_t sums[MAX_CENTRES][DESCRIPTOR_SIZE] = {0}, members[MAX_CENTRES] = {0};
        for (int p = 0; round && p < points->count; p++) {
            add_point(points, p, sums[nearest[p]]);
            members[nearest[p]]++;
        }
        for (int c = 0; c < count; c++) {
            if (!members[c])
                add_point(points, random_below(random, points->count), sums[c]);
            set_centre(centres, c, sums[c], MAX(members[c], 1), points->zero);
        }
        assign(points, centres, kernels, nearest);
    }
}

static bool learn_words(const struct vocabulary *vocabulary, const uint8_t *descriptors, int count,
                        const struct kernels *kernels, struct random *random, struct arena *scratch,
                        struct error *error)
{
    const struct vocabulary_settings *settings = &vocabulary->settings;
    const size_t size = settings->components;
    uint8_t *reduced = arena_take(scratch, count, size), *chosen = arena_take(scratch, count, size);
    uint8_t *branch = arena_take(scratch, count, 1), *leaf = arena_take(scratch, count, 1);
    if (!arena_check(scratch, error))
        return false;
    struct points all = {descriptors, count, size, 0};
    if (vocabulary->reduction.columns) {
        all = (struct points){reduced, count, size, NARROW_ZERO};
        for (int first = 0; first < count; first += WORD_BATCH)
            vocabulary_reduce(vocabulary, kernels, descriptors + (size_t)first * DESCRIPTOR_SIZE,
                              MIN(WORD_BATCH, count - first), reduced + first * size);
    }
    if (vocabulary->branches.columns)
        cluster(&all, &vocabulary->branches, settings->branches, kernels, random, branch);
    struct dot_matrix leaves = vocabulary->leaves;
    for (int b = 0; b < settings->branches; b++) {
        struct points members = {chosen, 0, size, all.zero};
        for (int p = 0; p < count; p++)
            if (branch[p] == b)
                memcpy(chosen + members.count++ * size, all.values + p * size, size);
        cluster(&members, &leaves, settings->words / settings->branches, kernels, random, leaf);
        leaves.weights += leaves.columns * size;
        leaves.biases += leaves.columns;
    }
    return true;
}

bool vocabulary_learn(struct vocabulary *vocabulary, const struct vocabulary_settings *settings,
                      const uint8_t *descriptors, int count, const struct kernels *kernels,
                      struct random *random, struct arena *arena, struct error *error)
{
    *vocabulary = vocabulary_shaped(settings);
    take_arrays(&vocabulary->reduction, 1, arena);
    take_arrays(&vocabulary->branches, 1, arena);
    take_arrays(&vocabulary->leaves, settings->branches, arena);
    struct arena scratch = {0};
    bool ok = arena_check(arena, error) &&
              (!vocabulary->reduction.columns ||
               learn_reduction(&vocabulary->reduction, descriptors, count, &scratch, error)) &&
              learn_words(vocabulary, descriptors, count, kernels, random, &scratch, error);
    arena_free(&scratch);
    return ok;
}
