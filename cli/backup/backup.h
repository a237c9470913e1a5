/* The state folder as one archive. */
#pragma once

#include "cli/backup/archive.h"

/* The models, the place memory and the taught tours, each as at one instant, even while a daemon
 * runs. An earlier backup at `path` survives any failure; another kind of file is refused. */
bool backup_write(const char *state_folder, const char *path, struct backup_totals *totals,
                  struct error *error);
