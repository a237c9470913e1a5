/* The INI file. Errors give the file, the line and the cause. Not for several threads at once. */
#pragma once

#include "daemon/settings/settings.h"

bool config_load(struct settings *settings, const char *path, struct error *error);

/* The same from memory. `path` names it in errors, and relative paths start from its folder. */
bool config_parse(struct settings *settings, const char *text, size_t size, const char *path,
                  struct error *error);
