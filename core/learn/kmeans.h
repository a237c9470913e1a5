/* Learning a vocabulary: principal components, then k-means at each level of the tree. */
#pragma once

#include "core/base/arena.h"
#include "core/base/random.h"
#include "core/features/vocabulary.h"

/* `descriptors` are `count` samples of DESCRIPTOR_SIZE bytes. The vocabulary's arrays live in
 * `arena`. */
bool vocabulary_learn(struct vocabulary *vocabulary, const struct vocabulary_settings *settings,
                      const uint8_t *descriptors, int count, const struct kernels *kernels,
                      struct random *random, struct arena *arena, struct error *error);
