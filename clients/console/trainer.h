/* Runs `roomctl train` as a child, one at a time, keeps what it says, and hands its model to the
 * daemon unless it is poor. Thread-safe. */
#pragma once

#include "wire/address.h"

#include <jansson.h>

struct trainer;

/* `daemon` must outlive the trainer. */
struct trainer *trainer_new(const struct address *daemon, struct error *error);

bool trainer_start(struct trainer *trainer, struct error *error);
void trainer_cancel(struct trainer *trainer);

/* Installs the model that the last training held back, if `id` is its checksum. */
bool trainer_install(struct trainer *trainer, const char *id, struct error *error);

/* A new object. `state` is idle, running, failed, cancelled, held or installed; `progress` is the
 * child's last report, `result` its summary, and `error` its or the daemon's complaint.
 * `installed_at` is in seconds on CLOCK_MONOTONIC. */
json_t *trainer_report(struct trainer *trainer);

/* Cancels a training that is under way. */
void trainer_free(struct trainer *trainer);
