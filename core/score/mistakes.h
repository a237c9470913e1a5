/* The mistakes that would mislead a robot most: long, confident and published. */
#pragma once

#include "core/score/measures.h"

/* A run of frames of one room that all had the same other room as `best`. */
struct mistake {
    struct span span;
    int surest; /* its most harmful frame */
    double harm;
};

/* Finds up to `limit` mistakes, worst first and one for each pair of rooms. Returns how many. */
int mistakes_worst(const struct verdict *verdicts, const struct span *recordings,
                   int recording_count, struct mistake *worst, int limit);
