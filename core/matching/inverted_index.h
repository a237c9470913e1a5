/* The resident part of the keyframes: finds the ones that look like a view, by visual words with
 * Hamming embedding. Each has a slot. */
#pragma once

#include "core/keypoints/view.h"

struct inverted_index;

struct inverted_index *inverted_index_new(int capacity, struct error *error);
void inverted_index_free(struct inverted_index *index);

/* Slots are below this, which is a little above the capacity. */
int inverted_index_slot_limit(int capacity);

/* Returns the slot. The index must hold less than its capacity. */
int inverted_index_add(struct inverted_index *index, const struct index_key *key);
void inverted_index_remove(struct inverted_index *index, int slot);

/* Fills `similarity` for every slot below the count it returns; larger is more alike. The
 * values of slots that are not in use mean nothing. */
int inverted_index_compare_words(const struct inverted_index *index, const struct index_key *key,
                                 int *similarity);
