/* `roomctl rooms` and `roomctl tours`, which differ only in what they list and change. */
#pragma once

#include "cli/request.h"

#define TAUGHT_OPERANDS "[rename OLD NEW | remove NAME]"

struct taught_kind {
    const char *command, *description; /* for --help */
    const char *noun;                  /* "room" or "tour" */
    void (*list)(const json_t *taught);
};

int taught_command(const struct taught_kind *kind, int argc, char **argv);

/* The columns that the longest "name" in the array takes, and at least `least`. */
int name_columns(const json_t *entries, int least);
