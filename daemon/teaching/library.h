/* All that was taught: the numbered tours in the state folder. For the main thread. Names are
 * clean (see room_name_clean) and match in any letter case. */
#pragma once

#include "daemon/state.h"

#include <jansson.h>
#include <stdint.h>

/* A tour is made under this name, and is moved here to be deleted, so that a crash leaves no half
 * of one where it would be trained on. */
#define HIDDEN_TOUR ".unfinished"

struct library {
    struct state *state;
    char folder[PATH_MAX];
    /* What was last read of each tour, by its folder, in order: reading all takes long. */
    json_t *known;
};

bool library_init(struct library *library, struct state *state, struct error *error);
void library_release(struct library *library);

/* A new object with `rooms`, `tours` and `bytes`, as the `taught` command gives them. */
json_t *library_contents(struct library *library, struct error *error);

/* Claims the state, and leaves `hidden` free for a new tour. */
bool library_prepare(struct library *library, char hidden[PATH_MAX], struct error *error);

/* One above every tour's number, and no tour's name. After library_contents(). */
long library_next_number(const struct library *library);

/* Each gives the number of frames concerned. A NULL `to` removes the room. */
bool library_relabel(struct library *library, const char *room, const char *to, json_int_t *frames,
                     struct error *error);
bool library_remove_tour(struct library *library, const char *name, json_int_t *frames,
                         struct error *error);
bool library_rename_tour(struct library *library, const char *name, const char *to,
                         struct error *error);
