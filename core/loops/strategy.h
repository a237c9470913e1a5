/* How much of a search one frame is given: the least while a sequence is being followed, and other
 * viewpoints only when the plain one fails. */
#pragma once

#include "core/loops/search.h"
#include "core/loops/sequences.h"

/* Starts zeroed, but for `extractor`. */
struct strategy {
    struct extractor *extractor;
    unsigned failures, turn;
    struct view view;
};

void strategy_search(struct strategy *strategy, const struct sequences *sequences,
                     const struct sighting *sighting, struct search *search);
