/* Travel leaves the world behind, so a keypoint that keeps its look and, roughly, its position
 * through a long stretch of travel is attached to the camera. Such keypoints are the frequent items
 * of a stream (Misra-Gries): every few moves, a candidate gains votes if it is seen, more if it has
 * not stirred, and loses one if not. New keypoints take the places of those that have none left. */
#include "core/motion/attached.h"

#include "core/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOVES_PER_VOTE = 2,
    ATTACHED_VOTES = 1 + ATTACHED_MOVES / MOVES_PER_VOTE,
    MAX_VOTES = 2 * ATTACHED_VOTES,
    RATTLE = 2 * POSITION_STEPS,
    SWAY = 64 * POSITION_STEPS,
    NEIGHBOURHOOD = 16 * POSITION_STEPS,
    MIN_NEIGHBOURS = 2,
    MAX_DISTANCE = 44, /* bits */
};

enum { VOTES_UNSEEN = -1, VOTES_SWAYING = 1, VOTES_STILL = 6 };

static int distance_between(const struct descriptor *a, const struct descriptor *b)
{
    uint64_t these[DESCRIPTOR_BYTES / 8], those[DESCRIPTOR_BYTES / 8];
    int distance = 0;
    memcpy(these, a, sizeof these);
    memcpy(those, b, sizeof those);
    for (size_t i = 0; i < COUNT_OF(these); i++)
        distance += __builtin_popcountll(these[i] ^ those[i]);
    return distance;
}

/* Flags the keypoints of one kind that may be the candidate, and returns its change of votes. */
static int mark_alike(const struct attached_candidate *candidate, const struct keypoints *keypoints,
                      int kind, bool *alike)
{
    int votes = VOTES_UNSEEN;
    for (int i = keypoints->first[kind]; i < keypoints->first[kind + 1]; i++) {
        const int across = abs(keypoints->positions[i].x - candidate->position.x);
        const int down = abs(keypoints->positions[i].y - candidate->position.y);
        if (((across <= SWAY) & (down <= SWAY / 2)) &&
            distance_between(&keypoints->descriptors[i], &candidate->descriptor) <= MAX_DISTANCE) {
            alike[i] = true;
            votes = MAX(votes, MAX(across, down) <= RATTLE ? VOTES_STILL : VOTES_SWAYING);
        }
    }
    return votes;
}

void attached_learn(struct attached *attached, const struct keypoints *keypoints)
{
    if (attached->moves++ % MOVES_PER_VOTE != 0)
        return;
    bool known[MAX_KEYPOINTS] = {0};
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
        struct attached_candidate *first = attached->candidates[kind],
                                  *end = first + ATTACHED_CANDIDATES;
        for (struct attached_candidate *candidate = first; candidate < end; candidate++) {
            if (candidate->votes == 0)
                continue;
            const int votes = candidate->votes + mark_alike(candidate, keypoints, kind, known);
            attached->learnt += candidate->votes < ATTACHED_VOTES && votes >= ATTACHED_VOTES;
            candidate->votes = MIN(votes, MAX_VOTES);
        }
        for (int i = keypoints->first[kind]; i < keypoints->first[kind + 1]; i++) {
            while (first < end && first->votes > 0)
                first++;
            if (first < end && !known[i])
                *first = (struct attached_candidate){keypoints->positions[i], 1,
                                                     keypoints->descriptors[i]};
        }
    }
}

/* An attached thing does not show all its keypoints every time, so not all of them are learnt. */
static void mark_surrounded(const struct keypoints *keypoints, const bool *is_attached, bool *world)
{
    const struct position *positions = keypoints->positions;
    const int count = keypoint_count(keypoints);
    int16_t neighbours[MAX_KEYPOINTS] = {0};
    for (int i = 0; i < count; i++) {
        for (int j = 0; is_attached[i] && j < count; j++)
            neighbours[j] += (abs(positions[j].x - positions[i].x) <= NEIGHBOURHOOD) &
                             (abs(positions[j].y - positions[i].y) <= NEIGHBOURHOOD);
    }
    for (int i = 0; i < MAX_KEYPOINTS; i++)
        world[i] = !is_attached[i] && neighbours[i] < MIN_NEIGHBOURS;
}

void attached_mark_world(const struct attached *attached, const struct keypoints *keypoints,
                         bool *world)
{
    bool is_attached[MAX_KEYPOINTS] = {0};
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
        for (int i = 0; i < ATTACHED_CANDIDATES; i++) {
            if (attached->candidates[kind][i].votes >= ATTACHED_VOTES)
                mark_alike(&attached->candidates[kind][i], keypoints, kind, is_attached);
        }
    }
    mark_surrounded(keypoints, is_attached, world);
}
