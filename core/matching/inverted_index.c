/* An inverted file: one packed array sorted by word, with no slack and no pointers, since it is
 * most of the daemon's memory. The newest keyframes wait in short linked lists, and are merged in
 * when there are enough; removed ones are swept out then too. */
#include "core/matching/inverted_index.h"

#include "core/base/numbers.h"
#include "core/kernels/kernels.h"

#include <stdlib.h>
#include <string.h>

enum { MERGE_KEYFRAMES = 128, MAX_WAITING = MERGE_KEYFRAMES * MAX_KEYPOINTS };

struct inverted_index {
    struct kernels kernels;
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

int inverted_index_slot_limit(int capacity)
{
    return capacity + MERGE_KEYFRAMES;
}

struct inverted_index *inverted_index_new(int capacity, struct error *error)
{
    size_t slots = inverted_index_slot_limit(capacity);
    struct inverted_index *index = allocate(1, sizeof *index, error);
    if (index && kernels_choose(&index->kernels, error) &&

        (index->spare_slots = allocate(slots, sizeof *index->spare_slots, error)) &&
        (index->removed = allocate(slots, sizeof *index->removed, error)) &&
        (index->postings = allocate(slots * MAX_KEYPOINTS + LANES, sizeof *index->postings, error)))
        return index;
    inverted_index_free(index);
    return NULL;
}

void inverted_index_free(struct inverted_index *index)
{
    if (!index)
        return;
    free(index->spare_slots);
    free(index->removed);
    free(index->postings);
    free(index);
}

/* From the last word down, so that nothing is overwritten before it has moved. */
static void merge_waiting(struct inverted_index *index)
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

static void sweep_removed(struct inverted_index *index)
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

int inverted_index_add(struct inverted_index *index, const struct index_key *key)
{
    if (index->waiting_keyframes == MERGE_KEYFRAMES) {
        merge_waiting(index);
        if (index->removed_count > 0)
            sweep_removed(index);
    }
    int slot = index->spare_count ? index->spare_slots[--index->spare_count] : index->slot_count++;
    for (int i = 0; i < key->word_count; i++) {
        struct visual_word word = key->words[i];
        int entry = ++index->waiting_count;
        index->waiting[entry] = (struct posting){slot, word.signature};
        index->links[entry] = index->heads[word.id];
        index->heads[word.id] = entry;
    }
    index->waiting_keyframes++;
    return slot;
}

void inverted_index_remove(struct inverted_index *index, int slot)
{
    index->removed[slot] = true;
    index->removed_count++;
}

/* A word votes once for a keyframe, or a tiled floor would outvote everything else. The postings of
 * one keyframe under one word are neighbours, so remembering the last vote is enough. */
static inline void vote(struct posting posting, struct visual_word word, int *last_slot,
                        int *similarity)
{
    int weight = NEAR_SIGNATURE_BITS + 2;
    unsigned differing = posting.signature ^ word.signature;
    for (int i = 0; i < NEAR_SIGNATURE_BITS; i++, differing &= differing - 1)
        weight -= differing != 0;
    if (differing || posting.slot == *last_slot)
        return;
    *last_slot = posting.slot;
    similarity[posting.slot] += weight;
}

/* Few signatures are near, so vector kernels pick those out first. */
static void vote_packed(const struct inverted_index *index, struct visual_word word, int *last_slot,
                        int *similarity)
{
    enum { BATCH = 16 * LANES };
    const uint32_t end = index->starts[word.id + 1];
    for (uint32_t first = index->starts[word.id]; first < end; first += BATCH) {
        const int count = MIN(end - first, BATCH), padded = ROUND_UP(count, LANES);
        uint8_t marks[BATCH];
        uint16_t near[BATCH];
        index->kernels.mark_near(index->postings + first, padded, word.signature, marks);
        const int near_count = index->kernels.list_marked(marks, padded, near);
        for (int i = 0; i < near_count && near[i] < count; i++)
            vote(index->postings[first + near[i]], word, last_slot, similarity);
    }
}

static void prefetch_postings(const struct inverted_index *index, int word)
{
    enum { A_CACHE_LINE = 64 / sizeof(struct posting) };
    const uint32_t end = MIN(index->starts[word + 1], index->starts[word] + 8 * A_CACHE_LINE);
    for (uint32_t at = index->starts[word]; at < end; at += A_CACHE_LINE)
        __builtin_prefetch(index->postings + at);
}

int inverted_index_compare_words(const struct inverted_index *index, const struct index_key *key,
                                 int *similarity)
{
    for (int i = 0; i < key->word_count; i++) {
        __builtin_prefetch(&index->starts[key->words[i].id]);
        __builtin_prefetch(&index->heads[key->words[i].id]);
    }
    memset(similarity, 0, index->slot_count * sizeof *similarity);
    for (int i = 0; i < key->word_count; i++) {
        struct visual_word word = key->words[i];
        int last_slot = -1;
        prefetch_postings(index, key->words[MIN(i + 2, key->word_count - 1)].id);
        vote_packed(index, word, &last_slot, similarity);
        for (int entry = index->heads[word.id]; entry; entry = index->links[entry])
            vote(index->waiting[entry], word, &last_slot, similarity);
    }
    return index->slot_count;
}
