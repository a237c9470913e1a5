/* The keys of the configuration file, and the values that each takes. */
#pragma once

#include "daemon/settings/settings.h"

enum { SETTING_KEY_COUNT = 22 };

/* The key's number, or -1 and what was probably meant. `section` may be empty. */
int setting_key_find(const char *section, const char *name, struct error *error);

/* A relative path starts from the folder of `file`. */
bool setting_key_store(int key, struct settings *settings, const char *value, const char *file,
                       struct error *error);
