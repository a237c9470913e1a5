/* Child processes. */
#pragma once

#include <sys/types.h>

/* Runs arguments[0], from PATH unless it has a slash, with no standard input and no signal blocked.
 * `output` and `errors` become its standard output and error. Returns 0 or an errno value. */
int child_start(pid_t *child, const char *const *arguments, int output, int errors);

/* Waits for its end. Returns the status as waitpid() gives it: 0 for success. */
int child_wait(pid_t child);
