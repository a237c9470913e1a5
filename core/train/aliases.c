/* Perceptual aliasing: stretches of two rooms that look the same, such as a corridor on two floors.
 * What differs between their taught views is noise, and the filter must not count it. */
#include "core/train/trainer.h"

/* Two passes along one way are about this similar, and two different aisles of a shop half as. */
#define SAME_VIEW_SIMILARITY 0.55f
/* The views on both sides of a door are alike too, but not for long. */
enum { WINDOW = 15, ALIKE_IN_WINDOW = 12 };

static void join_groups(struct hmm *hmm, int a, int b)
{
    const int kept = hmm->alias_groups[a], merged = hmm->alias_groups[b];
    for (int room = 0; room < hmm->room_count; room++)
        if (hmm->alias_groups[room] == merged)
            hmm->alias_groups[room] = kept;
}

/* `alike` has a row for each state: whether it has a twin in each room. */
static void mark_windows(struct hmm *hmm, const bool *alike, int other)
{
    for (int first = 0; first + WINDOW <= hmm->state_count; first++) {
        int count = 0;
        for (int p = first; p < first + WINDOW; p++)
            count += hmm->rooms[p] == hmm->rooms[first] && alike[p * hmm->room_count + other];
        if (count < ALIKE_IN_WINDOW)
            continue;
        join_groups(hmm, hmm->rooms[first], other);
        for (int p = first; p < first + WINDOW; p++)
            hmm->aliased[p] |= hmm->rooms[p] == hmm->rooms[first];
    }
}

bool trainer_find_aliases(const struct trainer *trainer, struct hmm *hmm, struct error *error)
{
    const struct embedding_table *table = &hmm->embeddings;
    struct arena scratch = {0};
    struct embedding_search search = embedding_search_new(table, &scratch);
    bool *alike = arena_take(&scratch, hmm->state_count, hmm->room_count);
    ARENA_ARRAY(trainer->arena, hmm->aliased, hmm->state_count);
    ARENA_ARRAY(trainer->arena, hmm->alias_groups, hmm->room_count);
    const bool ok = arena_check(&scratch, error) && arena_check(trainer->arena, error);
    for (int p = 0; ok && p < hmm->state_count; p++) {
        float embedding[MAX_DIMENSIONS];
        embedding_table_get(table, p, embedding);
        embedding_search_compare(&search, &trainer->corpus->kernels, embedding);
        for (int q = 0; q < hmm->state_count; q++)
            alike[p * hmm->room_count + hmm->rooms[q]] |=
                hmm->rooms[q] != hmm->rooms[p] && search.similarities[q] >= SAME_VIEW_SIMILARITY;
    }
    for (int room = 0; ok && room < hmm->room_count; room++)
        hmm->alias_groups[room] = room;
    for (int room = 0; ok && room < hmm->room_count; room++)
        mark_windows(hmm, alike, room);
    arena_free(&scratch);
    return ok;
}
