/* What the commands that list and change the taught rooms, tours and stretches have in common. */
#pragma once

#include "cli/request.h"

struct taught_kind {
    const char *command, *description; /* for --help */
    const char *noun;                  /* "room" or "tour" */
    void (*list)(const json_t *taught);
};

/* The whole of `roomctl rooms` or `roomctl tours`. */
int taught_command(const struct taught_kind *kind, int argc, char **argv);

/* The replies to changes. */
void show_renamed(const json_t *reply);
void show_removed(const json_t *reply);

/* The columns that the longest text under `key` in the array takes, and at least `least`. */
int widest(const json_t *entries, const char *key, int least);
