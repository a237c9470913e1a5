/* Runs `roomctl train --json` as a child, one at a time, and keeps what it says. Thread-safe. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>

struct trainer;

/* `arguments` ends with NULL, goes after "train --json", and must outlive the trainer. */
struct trainer *trainer_new(const char *const *arguments, struct error *error);

/* `force` installs even a poor model. */
bool trainer_start(struct trainer *trainer, bool force, struct error *error);
void trainer_cancel(struct trainer *trainer);

/* A new object. `state` is idle, running, done, failed or cancelled; `progress` is the child's last
 * report, `result` its summary, and `error` its complaint. */
json_t *trainer_report(struct trainer *trainer);

/* Cancels a training that is under way. */
void trainer_free(struct trainer *trainer);
