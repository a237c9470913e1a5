/* One `roomctl train --json -o FILE`, with FILE in a private temporary folder. */
#pragma once

#include "wire/control.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

struct training_run {
    pid_t child;    /* 0 when none runs */
    FILE *progress; /* its standard error */
    int summary;    /* its standard output: a file in memory, which never fills as a pipe would */
    char folder[PATH_MAX], model_path[PATH_MAX];
};

bool training_run_start(struct training_run *run, const struct address *daemon,
                        struct error *error);

/* Waits for the child and removes its files. Returns its summary, to json_decref(), and the model,
 * to free(); or NULL if it failed. */
json_t *training_run_finish(struct training_run *run, struct attachment *model,
                            struct error *error);
