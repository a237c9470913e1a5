/* Candidates come from the words, from the gist, and from the hint of a moment ago. */
#include "core/loops/search.h"

#include <math.h>
#include <stdlib.h>

enum { BY_WORDS = 3, BY_GIST = 1, MAX_CANDIDATES = 1 + BY_WORDS + BY_GIST };

/* A match continues the last hint if its keyframe was added within this many of the hint's, or if
 * the hint's keyframe is still in view with this many inliers. */
enum { SEQUENCE_REACH = 12, SHARED_INLIERS = 20 };

/* The score is a logistic model of "within 2 m and 45 degrees". Inliers count for more when they
 * are spread out. A view shifted by half its width is taken from the side or from the next aisle,
 * however well it matches. A match that continues no hint may be a look-alike corridor. */
#define ODDS_PER_LOG_EVIDENCE 4.5f
#define EVEN_EVIDENCE 29.0f
#define ODDS_PER_SHIFT 20.0f
#define FREE_SHIFT 0.25f
#define ODDS_WITHOUT_SEQUENCE 1.3f

static float score_of(const struct verification *verification, bool continues)
{
    float evidence = verification->inliers + verification->cells;
    float shift = fabsf(verification->shift) / VIEW_WIDTH;
    float log_odds = ODDS_PER_LOG_EVIDENCE * logf(evidence / EVEN_EVIDENCE) -
                     ODDS_PER_SHIFT * fmaxf(shift - FREE_SHIFT, 0) -
                     (continues ? 0 : ODDS_WITHOUT_SEQUENCE);
    return 1 / (1 + expf(-log_odds));
}

static struct verification verify(struct search *search, int slot, const struct view *view)
{
    struct keypoints keypoints;
    struct matches matches;
    search->candidates++;
    if (!memory_read_keypoints(search->memory, slot, &keypoints))
        return (struct verification){0};
    matches_find(search->hamming, &keypoints, &view->keypoints, &matches);
    return matches_verify(&matches);
}

static int list_candidates(struct search *search, const struct view *view, bool upright, int *slots)
{
    int count = 0;
    if (search->followed.slot != NO_SLOT)
        slots[count++] = search->followed.slot;
    count += memory_find(search->memory, RETRIEVE_BY_WORDS, &view->key, search->latest, BY_WORDS,
                         slots + count);
    if (upright)
        count += memory_find(search->memory, RETRIEVE_BY_GIST, &view->key, search->latest, BY_GIST,
                             slots + count);
    return count;
}

static bool is_repeat(const int *slots, int index)
{
    for (int i = 0; i < index; i++) {
        if (slots[i] == slots[index])
            return true;
    }
    return false;
}

bool search_view(struct search *search, const struct view *view, bool upright)
{
    const struct finding *followed = &search->followed;
    int slots[MAX_CANDIDATES], count = list_candidates(search, view, upright, slots);
    bool improved = false, followed_in_view = false;
    for (int i = 0; i < count; i++) {
        if (is_repeat(slots, i))
            continue;
        struct finding finding = {.slot = slots[i],
                                  .id = memory_id(search->memory, slots[i]),
                                  .verification = verify(search, slots[i], view)};
        if (finding.verification.inliers == 0)
            continue;
        followed_in_view |=
            slots[i] == followed->slot && finding.verification.inliers >= SHARED_INLIERS;
        bool next_in_line =
            followed->slot != NO_SLOT && llabs(finding.id - followed->id) <= SEQUENCE_REACH;
        finding.score = score_of(&finding.verification, followed_in_view || next_in_line);
        if (finding.score > search->best.score) {
            search->best = finding;
            improved = true;
        }
    }
    return improved;
}
