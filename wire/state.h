/* The state folder: what it holds, and the lock that lets one process at a time write there. */
#pragma once

#include "core/base/file.h"

#define STATE_MODEL "roomd.model"
#define STATE_PREVIOUS_MODEL "previous.model"
#define STATE_NEXT_MODEL "next.model" /* only while one is being installed */
#define STATE_PLACES "places.db"
#define STATE_STDIN "stdin" /* a folder with the STATE_PLACES of standard input */
#define STATE_TOURS "tours"
#define STATE_TOURS_TRAINED ".trained" /* in STATE_TOURS */
#define STATE_TOUR_LIST "tour.csv"     /* in each tour there */
#define STATE_LOCK "lock"

enum { STATE_FOLDER_MODE = 0770, STATE_FILE_MODE = 0660 };

struct state {
    const char *folder;
    int lock;         /* a descriptor, or -1 until claimed */
    bool is_anothers; /* why the last claim failed */
};

struct state state_in(const char *folder);

/* Makes the folder, locks it, and tidies what a crash left half done. Call it before any write:
 * once it has succeeded, it costs nothing. */
bool state_claim(struct state *state, struct error *error);
void state_release(struct state *state);

/* Makes the next model the model, and the model the previous one, on any file system. After a
 * crash both are whole, and state_claim() gives them their names. */
bool state_advance_model(const struct state *state, struct error *error);
