/* The filter's HMM: states along the tour as it was driven, states along its mirror image driven
 * backwards or, for a camera that looks up, along it on each other heading, and the doors between
 * rooms.
 *
 * Driving back along a corridor swaps its left and right walls, so a mirror image is the nearest
 * thing to a view from the opposite direction that one drive gives. */
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/train/trainer.h"

#include <math.h>
#include <string.h>

/* Jumps per second: to another state in the same room; through a known door, other than along a
 * taught route; and out of a room whose doors the tours do not show. */
#define RATE_WITHIN_ROOM 0.15f
#define RATE_THROUGH_DOOR 1e-3f
#define RATE_THROUGH_ANY_DOOR 0.02f

/* A mirror image must be that much more alike to count as much as a true view. */
#define MIRROR_DISCOUNT 0.9f
enum { UNAUGMENTED = -1, OWN_SHARES = 2 }; /* of the states, where each augmented tour has one */

struct draft {
    const struct trainer *trainer;
    const int *rooms;
    int *points; /* of each state */
    int *scratch_rooms, *chosen;
    int count;
};

/* A point's variant: which of its frame's augmented samples it is, or UNAUGMENTED. */
static int variant_of(const struct trainer *trainer, int point)
{
    const int sample = point - trainer->frame_count;
    return sample < 0 ? UNAUGMENTED : sample % trainer_samples_per_base(trainer);
}

static bool is_mirrored(const struct trainer *trainer, int variant)
{
    return variant != UNAUGMENTED && trainer->augmented[variant].kind == INVARIANCE_MIRROR;
}

/* Adds at most `budget` states along the tour in one variant; mirror images run backwards. */
static void choose_states(struct draft *draft, int variant, int budget)
{
    const struct trainer *trainer = draft->trainer;
    const int count = trainer->frame_count + trainer->augmented_count;
    for (int point = 0; point < count; point++) {
        const int room = draft->rooms[trainer_frame_of(trainer, point)];
        draft->scratch_rooms[point] =
            room >= 0 && variant_of(trainer, point) == variant ? room : LEFT_OUT;
    }
    const int chosen = choose_evenly(draft->scratch_rooms, count, budget, budget, draft->chosen);
    for (int i = 0; i < chosen; i++)
        draft->points[draft->count++] =
            draft->chosen[is_mirrored(trainer, variant) ? chosen - 1 - i : i];
}

/* 1 / the seconds between two frames, or 0 unless the tour runs unbroken from one to the other. */
static float rate_between(const struct draft *draft, int a, int b)
{
    const struct frame *frames = draft->trainer->corpus->tour->frames;
    for (int frame = MIN(a, b) + 1; frame <= MAX(a, b); frame++)
        if (!draft->trainer->continues[frame] || draft->rooms[frame] < 0)
            return 0;
    return 1 / MAX(fabs(frames[a].seconds - frames[b].seconds), 1e-3);
}

static void describe_states(const struct draft *draft, struct hmm *hmm)
{
    const struct trainer *trainer = draft->trainer;
    for (int p = 0; p < draft->count; p++) {
        const int point = draft->points[p], frame = trainer_frame_of(trainer, point);
        const int variant = variant_of(trainer, point);
        embedding_table_set(&hmm->embeddings, p, matrix_row(&trainer->points, point),
                            is_mirrored(trainer, variant) ? MIRROR_DISCOUNT : 1);
        hmm->rooms[p] = draft->rooms[frame];
        if (p + 1 < draft->count && variant == variant_of(trainer, draft->points[p + 1]))
            hmm->advance_rates[p] =
                rate_between(draft, frame, trainer_frame_of(trainer, draft->points[p + 1]));
    }
}

static void find_doors(const struct trainer *trainer, const int *rooms, float *rates)
{
    const int count = trainer->room_count;
    bool has_door[MAX_ROOMS] = {0};
    for (int frame = 1; frame < trainer->frame_count; frame++) {
        int from = rooms[frame - 1], to = rooms[frame];
        if (trainer->continues[frame] && from >= 0 && to >= 0 && from != to) {
            rates[from * count + to] = rates[to * count + from] = RATE_THROUGH_DOOR;
            has_door[from] = has_door[to] = true;
        }
    }
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            if (from == to)
                rates[from * count + to] = RATE_WITHIN_ROOM;
            else if (!has_door[from] || !has_door[to])
                rates[from * count + to] = RATE_THROUGH_ANY_DOOR / (count - 1);
}

bool trainer_build_hmm(const struct trainer *trainer, const int *rooms, struct hmm *hmm,
                       struct arena *arena, struct error *error)
{
    /* Every room needs a state, or the filter could never name it. */
    const int variants = trainer_samples_per_base(trainer), shares = OWN_SHARES + variants;
    const int least = (shares + 1) / OWN_SHARES * trainer->room_count;
    const int budget = trainer->recipe->hmm_states ? MAX(trainer->recipe->hmm_states, least) : 0;
    struct draft draft = {.trainer = trainer, .rooms = rooms};
    ARENA_ARRAY(arena, draft.points, budget);
    ARENA_ARRAY(arena, draft.chosen, budget);
    ARENA_ARRAY(arena, draft.scratch_rooms, trainer->points.rows);
    if (!arena_check(arena, error))
        return false;
    const int share = budget / shares;
    choose_states(&draft, UNAUGMENTED, budget - variants * share);
    for (int variant = 0; variant < variants; variant++)
        choose_states(&draft, variant, share);

    *hmm = (struct hmm){.state_count = draft.count,
                        .room_count = trainer->room_count,
                        .embeddings =
                            embedding_table_new(draft.count, trainer->points.columns, arena)};
    ARENA_ARRAY(arena, hmm->rooms, draft.count);
    ARENA_ARRAY(arena, hmm->advance_rates, draft.count);
    ARENA_ARRAY(arena, hmm->jump_rates, trainer->room_count * trainer->room_count);
    if (!arena_check(arena, error))
        return false;
    describe_states(&draft, hmm);
    find_doors(trainer, rooms, hmm->jump_rates);
    return true;
}
