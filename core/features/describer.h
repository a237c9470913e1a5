/* From a frame to its spatial pyramid histogram. */
#pragma once

#include "core/features/pyramid.h"
#include "core/features/sift.h"
#include "core/features/vocabulary.h"

enum { MAX_SCALES = 3 };
enum feature_channel { CHANNEL_SIFT = 1, CHANNEL_CRL = 2 };

struct feature_settings {
    int channels; /* a set of enum feature_channel */
    int scales;   /* of SIFT: the frame, its half, its quarter; each has its own vocabulary */
    struct sift_settings sift;
    struct vocabulary_settings vocabulary;
    struct pyramid pyramid;
    int shift; /* τ: the pixels between the left and the right region */
};

/* All but the whole frame are `shift` pixels narrower than it. */
enum region { REGION_WHOLE, REGION_LEFT, REGION_CENTRE, REGION_RIGHT };

struct describer;

/* 0 when SIFT is not a channel. */
int features_scale_count(const struct feature_settings *settings);
int features_bin_count(const struct feature_settings *settings);
/* Whether at least one patch fits in every region at that working size. */
bool features_fit(const struct feature_settings *settings, int width, int height);

/* Lives as long as the arena, and borrows the kernels and the vocabularies, one for each scale.
 * NULL when the arena has failed. */
struct describer *describer_new(const struct feature_settings *settings, int width, int height,
                                const struct vocabulary *vocabularies,
                                const struct kernels *kernels, struct arena *arena);

/* Finds the frame's words. */
void describer_look(struct describer *describer, const struct image *frame);

/* The histogram of a region of the frame last looked at, valid until the next call. */
const struct histogram *describer_count(struct describer *describer, enum region region);
/* The same in another pyramid, which has no more cells than the describer's own. */
const struct histogram *describer_count_in(struct describer *describer, enum region region,
                                           const struct pyramid *pyramid);

/* Before there is a vocabulary: writes `count` descriptors from random patches at each scale. */
struct random;
void describer_sample(struct describer *describer, const struct image *frame, int count,
                      struct random *random, uint8_t *const samples[MAX_SCALES]);
