/* All that was taught: the folder of tours in the state folder. For the main thread.
 *
 *     N/             a tour (tour_folder.h)
 *     .unfinished/   a tour on its way in or out, so that a crash leaves no half of one in sight
 *     .undo/         what the last change replaced (undo.h)
 *     .trained       which revision of the tours each model learnt (provenance.h) */
#pragma once

#include "daemon/teaching/tour_set.h"
#include "wire/state.h"

struct library {
    struct state *state;
    struct tour_set taught, undo;
    char unfinished[PATH_MAX];
};

bool library_init(struct library *library, struct state *state, struct error *error);
void library_release(struct library *library);

bool library_refresh(struct library *library, struct error *error);

/* Before any write: claims the state, makes the folder, and leaves `unfinished` free. */
bool library_prepare(struct library *library, struct error *error);

/* Deletes a folder of the library: at once, as far as a crash can tell. It may be missing. */
bool library_delete(struct library *library, const char *folder, struct error *error);

/* Above the number of every tour, also of one that may come back; and no tour's name. */
long library_next_number(const struct library *library);

/* The spelling under which a room is, or would be, taught. NULL past the limit of rooms. */
const char *library_spelling(const struct library *library, const char *room, struct error *error);

bool library_disk_is_full(const struct library *library);
