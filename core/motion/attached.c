/* Travel leaves the world behind, so a keypoint that keeps its look and, roughly, its position
 * through a long stretch of travel is attached to the camera. Such keypoints are the frequent items
 * of a stream (Misra-Gries): every few moves, a candidate gains a vote if it is seen and loses one
 * if not, and new keypoints take the places of those that have none left. */
#include "core/motion/attached.h"

#include "core/base/numbers.h"

#include <stdlib.h>

enum {
    MAX_VOTES = 8,
    NEIGHBOURHOOD = 16 * POSITION_STEPS,
    MIN_NEIGHBOURS = 2,
    MAX_DISTANCE = 44, /* bits */
};

/* The less a keypoint strays, the sooner it can be told from something distant. */
static const struct attachment {
    int across, down; /* how far it may stray */
    int moves_per_vote, votes;
} ATTACHMENTS[ATTACHMENT_COUNT] = {
    [ATTACHMENT_RIGID] = {2 * POSITION_STEPS, 2 * POSITION_STEPS, 2, 4},
    [ATTACHMENT_SWAYING] = {64 * POSITION_STEPS, 32 * POSITION_STEPS, ATTACHED_MOVES / 3, 4},
};

/* Flags the keypoints of one kind that may be the candidate, and returns whether there are any. */
static bool mark_alike(const struct attached_candidate *candidate, const struct attachment *rule,
                       const struct keypoints *keypoints, int kind, bool *alike)
{
    bool seen = false;
    for (int i = keypoints->first[kind]; i < keypoints->first[kind + 1]; i++) {
        if (((abs(keypoints->positions[i].x - candidate->position.x) <= rule->across) &
             (abs(keypoints->positions[i].y - candidate->position.y) <= rule->down)) &&
            descriptor_distance(&keypoints->descriptors[i], &candidate->descriptor) <= MAX_DISTANCE)
            seen = alike[i] = true;
    }
    return seen;
}

/* Returns how many candidates have just won. */
static int vote(struct attached_candidate *first, const struct attachment *rule,
                const struct keypoints *keypoints, int kind)
{
    struct attached_candidate *end = first + ATTACHED_CANDIDATES;
    bool known[MAX_KEYPOINTS] = {0};
    int won = 0;
    for (struct attached_candidate *candidate = first; candidate < end; candidate++) {
        if (candidate->votes == 0)
            continue;
        const bool seen = mark_alike(candidate, rule, keypoints, kind, known);
        candidate->votes = MIN(candidate->votes + (seen ? 1 : -1), MAX_VOTES);
        won += seen && candidate->votes == rule->votes;
    }
    for (int i = keypoints->first[kind]; i < keypoints->first[kind + 1]; i++) {
        while (first < end && first->votes > 0)
            first++;
        if (first < end && !known[i])
            *first =
                (struct attached_candidate){keypoints->positions[i], 1, keypoints->descriptors[i]};
    }
    return won;
}

void attached_learn(struct attached *attached, const struct keypoints *keypoints)
{
    for (int way = 0; way < ATTACHMENT_COUNT; way++) {
        const struct attachment *rule = &ATTACHMENTS[way];
        if (attached->moves % rule->moves_per_vote != 0)
            continue;
        for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++)
            attached->learnt += vote(attached->candidates[way][kind], rule, keypoints, kind);
    }
    attached->moves++;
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
    for (int way = 0; way < ATTACHMENT_COUNT; way++) {
        for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
            const struct attached_candidate *candidates = attached->candidates[way][kind];
            for (int i = 0; i < ATTACHED_CANDIDATES; i++) {
                if (candidates[i].votes >= ATTACHMENTS[way].votes)
                    mark_alike(&candidates[i], &ATTACHMENTS[way], keypoints, kind, is_attached);
            }
        }
    }
    mark_surrounded(keypoints, is_attached, world);
}
