/* Changes to a place memory that no roomd has open. A missing file has no keyframes. */
#pragma once

#include "core/base/error.h"

/* As places_change_room(). */
bool maintenance_change_room(const char *path, const char *room, const char *new_name,
                             int *keyframes, struct error *error);

/* Deletes all but `kept` keyframes, in the order of eviction, and gives their space back. */
bool maintenance_shrink(const char *path, int kept, int *deleted, struct error *error);
