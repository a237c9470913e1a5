/* Steps 1 to 4 of the paper, for training and experiments alike: the exemplars that make the Gram
 * matrix, and their kernel PCA. */
#pragma once

#include "core/learn/kernel_pca.h"
#include "core/train/corpus.h"

/* `recipe` is the corpus's own, or has a smaller pyramid. Exemplars are spread evenly over the
 * rooms in `rooms`, which has each frame's, NO_ROOM or LEFT_OUT. The result lives in `arena`. */
bool components_learn(struct kernel_pca *pca, struct corpus *corpus, const struct recipe *recipe,
                      const int *rooms, struct arena *arena, struct error *error);
