/* Candidates come from the terms, from the layout, and from the hint of a moment ago. */
#include "core/places/search.h"

#include <math.h>
#include <stdlib.h>

enum { BY_TERMS = 3, BY_LAYOUT = 1, MAX_CANDIDATES = 1 + BY_TERMS + BY_LAYOUT };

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

static float score_of(const struct geometry *geometry, bool continues)
{
    float evidence = geometry->inliers + geometry->cells;
    float shift = fabsf(geometry->shift) / VIEW_WIDTH;
    float log_odds = ODDS_PER_LOG_EVIDENCE * logf(evidence / EVEN_EVIDENCE) -
                     ODDS_PER_SHIFT * fmaxf(shift - FREE_SHIFT, 0) -
                     (continues ? 0 : ODDS_WITHOUT_SEQUENCE);
    return 1 / (1 + expf(-log_odds));
}

static struct geometry verify(struct search *search, int slot, const struct view *view)
{
    struct spots spots;
    struct pairs pairs;
    search->candidates++;
    if (!memory_read_spots(search->memory, slot, &spots))
        return (struct geometry){0};
    pairs_find(search->hamming, &spots, &view->spots, &pairs);
    return geometry_fit(&pairs);
}

static int list_candidates(struct search *search, const struct view *view, bool upright, int *slots)
{
    int count = 0;
    if (search->followed.slot != NO_SLOT)
        slots[count++] = search->followed.slot;
    count += memory_find(search->memory, LIKE_TERMS, &view->summary, search->latest, BY_TERMS,
                         slots + count);
    if (upright)
        count += memory_find(search->memory, LIKE_LAYOUT, &view->summary, search->latest, BY_LAYOUT,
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
                                  .geometry = verify(search, slots[i], view)};
        if (finding.geometry.inliers == 0)
            continue;
        followed_in_view |=
            slots[i] == followed->slot && finding.geometry.inliers >= SHARED_INLIERS;
        bool next_in_line =
            followed->slot != NO_SLOT && llabs(finding.id - followed->id) <= SEQUENCE_REACH;
        finding.score = score_of(&finding.geometry, followed_in_view || next_in_line);
        if (finding.score > search->best.score) {
            search->best = finding;
            improved = true;
        }
    }
    return improved;
}
