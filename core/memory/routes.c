/* Keyframes along routes. Ids rise in the order of driving, and a keyframe that was added during a
 * revisit also has the id of the first visit, so two laps of one route count as connected. */
#include "core/memory/entries.h"

#include "core/base/numbers.h"

#include <string.h>
#include <xxhash.h>

enum {
    MAX_WANTED = 8,
    CONNECTED_KEYFRAMES = 30, /* along a route, within which two may share a view */
};

uint64_t map_name_hash(const char *map)
{
    return *map ? XXH3_64bits(map, strlen(map)) : 0;
}

struct memory_scope memory_scope(double latest, const char *map)
{
    return (struct memory_scope){latest, map_name_hash(map)};
}

static bool is_in_map(const struct entry *entry, const struct memory_scope *scope)
{
    return entry->id != 0 && (!entry->map || !scope->map || entry->map == scope->map);
}

bool memory_is_in_scope(const struct memory *memory, int slot, const struct memory_scope *scope)
{
    const struct entry *entry = &memory->entries[slot];
    return is_in_map(entry, scope) && entry->travel.seconds <= scope->latest;
}

int memory_find(struct memory *memory, const struct index_key *key,
                const struct memory_scope *scope, int wanted, int *slots)
{
    int *similarity = memory->similarity, best[MAX_WANTED + 1], found = 0, least = 0;
    const int count = inverted_index_compare_words(memory->index, key, similarity);
    wanted = MIN(wanted, MAX_WANTED);
    for (int slot = 0; slot < count; slot++) {
        if (similarity[slot] <= least || !memory_is_in_scope(memory, slot, scope))
            continue;
        int at = found;
        for (; at > 0 && similarity[best[at - 1]] < similarity[slot]; at--)
            best[at] = best[at - 1];
        best[at] = slot;
        found = MIN(found + 1, wanted);
        least = found == wanted ? similarity[best[wanted - 1]] : 0;
    }
    memcpy(slots, best, found * sizeof *slots);
    return found;
}

static int64_t first_visit(const struct entry *entry)
{
    return entry->revisits ? entry->revisits : entry->id;
}

bool memory_is_within(const struct memory *memory, int from, int to, int before, int after)
{
    const struct entry *a = &memory->entries[from], *b = &memory->entries[to];
    const int64_t ahead[] = {b->id - a->id, first_visit(b) - first_visit(a), b->id - first_visit(a),
                             first_visit(b) - a->id};
    for (size_t i = 0; i < COUNT_OF(ahead); i++) {
        if (ahead[i] >= -before && ahead[i] <= after)
            return true;
    }
    return false;
}

bool memory_are_connected(const struct memory *memory, int a, int b)
{
    return memory_is_within(memory, a, b, CONNECTED_KEYFRAMES, CONNECTED_KEYFRAMES);
}

static bool is_just_behind(const struct memory *memory, const struct entry *entry,
                           const struct memory_scope *scope)
{
    return entry->id > memory->last_id - CONNECTED_KEYFRAMES &&
           entry->travel.seconds > scope->latest;
}

int memory_find_rival(const struct memory *memory, int slot, const struct memory_scope *scope)
{
    int rival = NO_SLOT, most = 0;
    for (int other = 0; other < memory->slot_count; other++) {
        const struct entry *entry = &memory->entries[other];
        if (memory->similarity[other] > most && is_in_map(entry, scope) &&
            !is_just_behind(memory, entry, scope) && !memory_are_connected(memory, slot, other)) {
            rival = other;
            most = memory->similarity[other];
        }
    }
    return rival;
}

int memory_next(const struct memory *memory, int slot)
{
    const struct entry *entry = &memory->entries[slot];
    const int64_t gap = memory->entries[entry->next].id - entry->id;
    return gap > 0 && gap <= CONNECTED_KEYFRAMES ? entry->next : NO_SLOT;
}

struct travel memory_travel(const struct memory *memory, int slot)
{
    return memory->entries[slot].travel;
}

static void set_worth(struct entry *entry, int64_t worth)
{
    entry->changed |= entry->worth != worth;
    entry->worth = worth;
}

void memory_mark_useful(struct memory *memory, int slot)
{
    set_worth(&memory->entries[slot], memory->last_id);
}

void memory_mark_superseded(struct memory *memory, int slot)
{
    set_worth(&memory->entries[slot], memory->last_id - DISCOUNT);
}

int memory_list_newest(const struct memory *memory, double since, int wanted, int *slots)
{
    int count = 0;
    for (int slot = memory->last_slot; count < wanted; slot = memory->entries[slot].previous) {
        const struct entry *entry = &memory->entries[slot];
        if (entry->id == 0 || entry->id != memory->last_id - count || entry->travel.pixels < since)
            break;
        slots[count++] = slot;
    }
    return count;
}

void memory_mark_route(struct memory *memory, double since)
{
    int slots[ROUTE_MOVES];
    for (int i = memory_list_newest(memory, since, ROUTE_MOVES, slots) - 1; i >= 0; i--) {
        struct entry *entry = &memory->entries[slots[i]];
        set_worth(entry, MAX(entry->worth, entry->id));
    }
}

void memory_mark_revisit(struct memory *memory, double since, int slot)
{
    int slots[ROUTE_MOVES];
    for (int i = memory_list_newest(memory, since, ROUTE_MOVES, slots) - 1; i >= 0; i--) {
        struct entry *entry = &memory->entries[slots[i]];
        if (!entry->revisits) {
            entry->revisits = first_visit(&memory->entries[slot]);
            entry->changed = true;
        }
    }
}
