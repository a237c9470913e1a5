/* Changes to what was taught. Each is one step for undo, and either happens whole or not at all.
 * Call them on a library that is refreshed and prepared, while nothing is being recorded. */
#pragma once

#include "daemon/teaching/library.h"

/* Frames of one tour, from `first` to `last`; none if last < first. */
struct span {
    const struct taught_tour *tour;
    int first, last;
};

struct change {
    const char *to; /* the frames' new room; NULL removes them */
    bool is_final;  /* cannot be undone, and needs no space for that */
    struct error description;
    int frames; /* the result: how many were concerned */
};

/* The spans of one tour are next to each other. A tour that loses every frame is removed. */
bool change_spans(struct library *library, const struct span *spans, int count,
                  struct change *change, struct error *error);

/* Every frame of the room, in every tour. */
bool change_room(struct library *library, const char *room, struct change *change,
                 struct error *error);

/* Also a tour that cannot be read. */
bool change_remove_tour(struct library *library, const struct taught_tour *tour,
                        struct change *change, struct error *error);
bool change_rename_tour(struct library *library, const struct taught_tour *tour,
                        struct change *change, struct error *error);
