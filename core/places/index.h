/* The resident part of the keyframes: finds the ones that look like a view. Each has a slot. */
#pragma once

#include "core/places/view.h"

struct place_index;

struct place_index *place_index_new(int capacity, struct error *error);
void place_index_free(struct place_index *index);

/* Slots are below this, which is a little above the capacity. */
int place_index_slot_limit(int capacity);

/* Returns the slot. The index must hold less than its capacity. */
int place_index_add(struct place_index *index, const struct summary *summary);
void place_index_remove(struct place_index *index, int slot);

/* Each fills `likeness` for every slot below the count it returns; larger is more alike. The values
 * of slots that are not in use mean nothing. */
int place_index_compare_terms(const struct place_index *index, const struct summary *summary,
                              int *likeness);
int place_index_compare_layouts(const struct place_index *index, const struct summary *summary,
                                int *likeness);
