/* From an archive back to a state folder. */
#pragma once

#include "cli/backup/archive.h"

#include <limits.h>

/* Needs the folder to itself. What it held moves into a new folder there, named in `replaced`,
 * which is empty if it held nothing. A damaged or foreign archive changes nothing. */
bool backup_restore(const char *path, const char *state_folder, struct backup_totals *totals,
                    char replaced[PATH_MAX], struct error *error);
