/* The tours in one folder, and the rooms that they show. Names are clean (see room_name_clean) and
 * match in any letter case. */
#pragma once

#include "daemon/teaching/tour_folder.h"

struct taught_room {
    const char *name; /* the first spelling, which a stretch owns */
    int frames, tours;
};

struct room_tally {
    struct taught_room *rooms; /* in the order of teaching; to free() */
    int count;
};

/* Adds a tour's rooms to a tally that started zeroed. */
bool room_tally_add(struct room_tally *tally, const struct taught_tour *tour, struct error *error);
/* NULL if there is none. */
struct taught_room *room_tally_find(const struct room_tally *tally, const char *name);

/* Starts zeroed but for its folder. */
struct tour_set {
    char folder[PATH_MAX];
    struct taught_tour *tours; /* in natural order of their folders */
    int count;
    struct room_tally tally;
};

/* Reads what has changed on the disk, and ends all pointers into the set. A missing folder has no
 * tours. Tours that share a label are named "label (folder)". */
bool tour_set_refresh(struct tour_set *set, struct error *error);
void tour_set_release(struct tour_set *set);

/* NULL, and why, unless exactly one tour has the name. */
struct taught_tour *tour_set_find(const struct tour_set *set, const char *name,
                                  struct error *error);
/* Whether a tour other than `except`, which may be NULL, has that name or label. */
bool tour_set_uses_name(const struct tour_set *set, const char *name,
                        const struct taught_tour *except);

int64_t tour_set_bytes(const struct tour_set *set);
/* Differs after any change that training would see, and returns when that is undone. */
uint64_t tour_set_revision(const struct tour_set *set);
