/* The command line that `roomctl backup` and `roomctl restore` share. */
#pragma once

#include "cli/backup/archive.h"

#include <jansson.h>
#include <limits.h>

struct backup_options {
    const char *file;
    char state[PATH_MAX]; /* as given, else the running daemon's, else the usual one */
    bool json;
};

/* Returns OPTIONS_PROCEED or the exit status. */
int backup_options_parse(struct backup_options *options, const char *command,
                         const char *description, int argc, char **argv);

/* A new object with `file`, `state_folder`, `files` and `bytes`. */
json_t *backup_result_json(const struct backup_options *options, struct backup_totals totals);
