/* The longest runs of one wrong room. */
#pragma once

#include "core/score/measures.h"

/* A run of frames of one room that all had the same other room as `best`. To name no room in one
 * that was not taught is no mistake. */
struct mistake {
    struct span span;
    int surest;    /* its most confident frame */
    int published; /* its frames whose `room` was not null */
};

/* Finds up to `limit` mistakes, longest first and one for each pair of rooms. Returns how many. */
int mistakes_worst(const struct verdict *verdicts, const struct span *recordings,
                   int recording_count, int taught_rooms, struct mistake *worst, int limit);
