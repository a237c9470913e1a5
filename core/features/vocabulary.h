/* Visual words: from a descriptor to the nearest of a learnt set, in 8-bit arithmetic.
 *
 * The descriptor may first be reduced to its principal components. The words may form a tree of two
 * levels, so that a patch meets branches + leaves centres rather than their product. */
#pragma once

#include "core/kernels/kernels.h"

enum {
    MAX_CENTRES = 256, /* at one level */
    WORD_BATCH = 64,   /* descriptors worked on together */
    MAX_ASSIGNMENTS = 3,
};

struct vocabulary_settings {
    int components;  /* DESCRIPTOR_SIZE for no reduction */
    int branches;    /* 1 for a flat vocabulary */
    int words;       /* in all: a multiple of `branches` */
    int assignments; /* how many of its nearest words a patch counts for */
};

/* A centre w scores x.w - |w|^2 / 2, which is highest for the nearest. */
struct vocabulary {
    struct vocabulary_settings settings;
    struct dot_matrix reduction, branches; /* no columns when unused */
    struct dot_matrix leaves;              /* one matrix a branch */
};

/* The sizes of the matrices, with no arrays yet. */
struct vocabulary vocabulary_shaped(const struct vocabulary_settings *settings);

/* At most WORD_BATCH descriptors, as the words see them. Returns `descriptors` or `reduced`. */
const uint8_t *vocabulary_reduce(const struct vocabulary *vocabulary, const struct kernels *kernels,
                                 const uint8_t *descriptors, int count, uint8_t *reduced);

/* Writes `assignments` words for each descriptor, side by side. */
void vocabulary_find_words(const struct vocabulary *vocabulary, const struct kernels *kernels,
                           const uint8_t *descriptors, int count, uint16_t *words);
