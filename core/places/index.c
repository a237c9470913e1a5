/* Layouts are scanned. Terms are in an inverted file: one packed array sorted by word, with no
 * slack and no pointers, since it is most of the daemon's memory. The newest keyframes wait in
 * short linked lists, and are merged in when there are enough; removed ones are swept out then too.
 */
#include "core/places/index.h"

#include "core/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MERGE_KEYFRAMES = 128,
    MAX_WAITING = MERGE_KEYFRAMES * MAX_SPOTS,
    MAX_SIGNATURE_DISTANCE = 3
};

struct posting {
    uint16_t slot, signature;
};

struct place_index {
    uint8_t (*layouts)[LAYOUT_BYTES];
    int slot_count; /* ever used */
    uint16_t *spare_slots;
    int spare_count;
    bool *removed; /* and still in the postings */
    int removed_count;

    struct posting *postings;
    uint32_t starts[WORD_COUNT + 1];

    /* Lists by word. Entries count from 1, and 0 ends a list. */
    uint16_t heads[WORD_COUNT], links[MAX_WAITING + 1];
    struct posting waiting[MAX_WAITING + 1];
    int waiting_count, waiting_keyframes;
};

int place_index_slot_limit(int capacity)
{
    return capacity + MERGE_KEYFRAMES;
}

struct place_index *place_index_new(int capacity, struct error *error)
{
    size_t slots = place_index_slot_limit(capacity);
    struct place_index *index = allocate(1, sizeof *index, error);
    if (index && (index->layouts = allocate(slots, LAYOUT_BYTES, error)) &&
        (index->spare_slots = allocate(slots, sizeof *index->spare_slots, error)) &&
        (index->removed = allocate(slots, sizeof *index->removed, error)) &&
        (index->postings = allocate(slots * MAX_SPOTS, sizeof *index->postings, error)))
        return index;
    place_index_free(index);
    return NULL;
}

void place_index_free(struct place_index *index)
{
    if (!index)
        return;
    free(index->layouts);
    free(index->spare_slots);
    free(index->removed);
    free(index->postings);
    free(index);
}

/* From the last word down, so that nothing is overwritten before it has moved. */
static void merge_waiting(struct place_index *index)
{
    uint32_t end = index->starts[WORD_COUNT] + index->waiting_count;
    for (int word = WORD_COUNT - 1; word >= 0; word--) {
        uint32_t count = index->starts[word + 1] - index->starts[word];
        index->starts[word + 1] = end;
        for (int entry = index->heads[word]; entry; entry = index->links[entry])
            index->postings[--end] = index->waiting[entry];
        end -= count;
        memmove(index->postings + end, index->postings + index->starts[word],
                count * sizeof(struct posting));
    }
    memset(index->heads, 0, sizeof index->heads);
    index->waiting_count = index->waiting_keyframes = 0;
}

static void sweep_removed(struct place_index *index)
{
    struct posting *postings = index->postings;
    const bool *removed = index->removed;
    uint32_t kept = 0, next = 0;
    for (int word = 0; word < WORD_COUNT; word++) {
        for (uint32_t end = index->starts[word + 1]; next < end; next++) {
            struct posting posting = postings[next];
            postings[kept] = posting;
            kept += !removed[posting.slot];
        }
        index->starts[word + 1] = kept;
    }
    for (int slot = 0; slot < index->slot_count; slot++) {
        if (index->removed[slot])
            index->spare_slots[index->spare_count++] = slot;
        index->removed[slot] = false;
    }
    index->removed_count = 0;
}

int place_index_add(struct place_index *index, const struct summary *summary)
{
    if (index->waiting_keyframes == MERGE_KEYFRAMES) {
        merge_waiting(index);
        if (index->removed_count > 0)
            sweep_removed(index);
    }
    int slot = index->spare_count ? index->spare_slots[--index->spare_count] : index->slot_count++;
    memcpy(index->layouts[slot], summary->layout, LAYOUT_BYTES);
    for (int i = 0; i < summary->term_count; i++) {
        struct term term = summary->terms[i];
        int entry = ++index->waiting_count;
        index->waiting[entry] = (struct posting){slot, term.signature};
        index->links[entry] = index->heads[term.word];
        index->heads[term.word] = entry;
    }
    index->waiting_keyframes++;
    return slot;
}

void place_index_remove(struct place_index *index, int slot)
{
    index->removed[slot] = true;
    index->removed_count++;
}

/* A term votes once for a keyframe, or a tiled floor would outvote everything else. The postings of
 * one keyframe under one word are neighbours, so remembering the last vote is enough. */
static inline void vote(struct posting posting, struct term term, int *last_slot, int *likeness)
{
    unsigned differing = posting.signature ^ term.signature, beyond = differing;
    for (int i = 0; i < MAX_SIGNATURE_DISTANCE; i++)
        beyond &= beyond - 1;
    if (beyond || posting.slot == *last_slot)
        return;
    *last_slot = posting.slot;
    likeness[posting.slot] += MAX_SIGNATURE_DISTANCE + 2 - __builtin_popcount(differing);
}

int place_index_compare_terms(const struct place_index *index, const struct summary *summary,
                              int *likeness)
{
    memset(likeness, 0, index->slot_count * sizeof *likeness);
    for (int i = 0; i < summary->term_count; i++) {
        struct term term = summary->terms[i];
        int last_slot = -1;
        for (uint32_t at = index->starts[term.word]; at < index->starts[term.word + 1]; at++)
            vote(index->postings[at], term, &last_slot, likeness);
        for (int entry = index->heads[term.word]; entry; entry = index->links[entry])
            vote(index->waiting[entry], term, &last_slot, likeness);
    }
    return index->slot_count;
}

int place_index_compare_layouts(const struct place_index *index, const struct summary *summary,
                                int *likeness)
{
    for (int slot = 0; slot < index->slot_count; slot++) {
        int distance = 0;
        for (int i = 0; i < LAYOUT_BYTES; i++)
            distance += abs(index->layouts[slot][i] - summary->layout[i]);
        likeness[slot] = LAYOUT_BYTES * UINT8_MAX - distance;
    }
    return index->slot_count;
}
