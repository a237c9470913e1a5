/* Names that people type: rooms, maps and files. */
#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

/* A room's name as it is stored and shown: UTF-8 in NFC, trimmed, with single spaces inside.
 * Refuses an empty or over-long name, bad UTF-8, and control characters. */
bool room_name_clean(const char *text, char name[MAX_ROOM_NAME_BYTES + 1], struct error *error);

/* The same for a map's name, which may be empty. */
bool map_name_clean(const char *text, char name[MAX_MAP_NAME_BYTES + 1], struct error *error);

/* Whether two clean names are one room: equal but for letter case, in any script. */
bool room_names_match(const char *a, const char *b);

/* Like strcmp(), but 2 comes before 10 and ASCII case only breaks ties. */
int natural_compare(const char *a, const char *b);
