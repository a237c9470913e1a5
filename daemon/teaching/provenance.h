/* Which revision of the taught tours (see tour_set_revision) each recent model learnt. */
#pragma once

#include "daemon/teaching/library.h"

/* Models go by their checksums. False for one that is not on record. */
bool provenance_find(const struct library *library, uint64_t model, uint64_t *revision);

/* On a prepared library. */
bool provenance_note(const struct library *library, uint64_t model, uint64_t revision,
                     struct error *error);
