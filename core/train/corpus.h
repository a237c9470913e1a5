/* A tour as histograms: the vocabulary learnt from it, and a describer for each thread. */
#pragma once

#include "core/base/parallel.h"
#include "core/tour/tour.h"
#include "core/train/augmentation.h"

/* Each use of a seed draws from a stream of its own. Augmentations use STREAM_AUGMENTATION and up.
 */
enum stream { STREAM_LABELS, STREAM_WORDS, STREAM_AUGMENTATION };

struct corpus_reader {
    struct image frame, augmented;
    struct describer *describer;
};

struct corpus {
    const struct tour *tour;
    struct recipe recipe;
    uint64_t seed;
    const struct progress *progress;
    double aspect;
    struct kernels kernels;
    struct vocabulary vocabularies[MAX_SCALES];
    struct corpus_reader readers[MAX_THREADS];
    bool *blind;            /* of each frame; all false unless the recipe rejects blind views */
    uint64_t *fingerprints; /* of each frame */
    uint8_t *kept_pixels;   /* the first frames, so that they are decoded only once */
    int kept_count;
};

/* Reads the tour's images and learns the vocabulary. The corpus borrows the tour and `progress`,
 * and lives as long as the arena. */
struct corpus *corpus_new(const struct tour *tour, const struct recipe *recipe, uint64_t seed,
                          const struct progress *progress, struct arena *arena,
                          struct error *error);

/* Reads a frame into that thread's reader. NULL on failure. */
struct corpus_reader *corpus_read(struct corpus *corpus, int frame, int thread,
                                  struct error *error);

/* Has the reader's describer look at an augmentation of its frame, which is number `frame`. The
 * same seed gives the same picture. */
void corpus_look_augmented(const struct corpus *corpus, struct corpus_reader *reader, int frame,
                           struct augmentation augmentation);

/* The same for a drawn picture of no room, which replaces the reader's frame. */
void corpus_look_at_outlier(const struct corpus *corpus, struct corpus_reader *reader, int index);
