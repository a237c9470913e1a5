/* Finding the keyframes that may show the place of a view. */
#pragma once

#include "core/loops/finding.h"

enum { MAX_FINDINGS = 16 };

/* One frame's search. It may be given several views of that frame. */
struct search {
    struct memory *memory;
    hamming_kernel *hamming;
    enum mount mount;
    struct memory_scope scope;

    const struct view *view;
    struct viewpoint viewpoint; /* from which `view` was described */
    int first;                  /* of this view's findings */
    int tried[MAX_FINDINGS];    /* with this view */
    int tried_count;
    bool has_candidates;
    struct finding findings[MAX_FINDINGS];
    int count;
};

/* Call it before the two below. */
void search_set_view(struct search *search, const struct view *view, struct viewpoint viewpoint);

/* Tries the keyframes that follow an earlier frame's finding, which also lends its ambiguity. */
void search_onwards(struct search *search, const struct finding *earlier);

/* Tries the keyframes that the index suggests, and measures the ambiguity of this view's findings.
 */
void search_index(struct search *search, int wanted);

/* The finding with the most inliers, or NULL. */
const struct finding *search_best(const struct search *search);
