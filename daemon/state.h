/* The state folder, in which one daemon at a time may write. */
#pragma once

#include "core/base/file.h"

enum { STATE_FOLDER_MODE = 0770, STATE_FILE_MODE = 0660 };

struct state {
    const char *folder;
    int lock;         /* a descriptor, or -1 until claimed */
    bool is_anothers; /* why the last claim failed */
};

struct state state_in(const char *folder);

/* Makes the folder, locks it, and sweeps away what a crash left half written. Call it before any
 * write: once it has succeeded, it costs nothing. */
bool state_claim(struct state *state, struct error *error);
void state_release(struct state *state);
