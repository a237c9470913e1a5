/* Finding the keyframe that best shows the place of a view, and how sure that is. */
#pragma once

#include "core/matching/verification.h"
#include "core/memory/memory.h"

struct finding {
    int slot; /* NO_SLOT if nothing was verified */
    int64_t id;
    struct verification verification;
    float score;
};

/* One frame's search. It may be given several views of that frame. */
struct search {
    struct memory *memory;
    hamming_kernel *hamming;
    double latest;           /* as for memory_find() */
    struct finding followed; /* the hint of a moment ago, or NO_SLOT */

    int candidates; /* how many were tried */
    struct finding best;
};

/* Returns whether this view improved `best`. Only an upright view has a gist. */
bool search_view(struct search *search, const struct view *view, bool upright);
