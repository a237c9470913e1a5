#include "core/loops/strategy.h"

#include <math.h>

#define PROMISING_LOG_ODDS 2.0f        /* of nearness */
#define ROLL_RADIANS ((float)M_PI / 6) /* descriptors bear half of this, either way */

enum {
    CANDIDATES = 3,
    CANDIDATES_WHEN_SURE = 2,
    HEADINGS = 12,
    HEADINGS_A_FRAME = 3,
    FRAMES_PER_TRY = 2
};

static bool is_believed(const struct sequences *sequences, float log_odds)
{
    return sequences->count > 0 && sequences->items[0].log_odds > log_odds;
}

static bool is_promising(const struct search *search)
{
    const struct finding *best = search_best(search);
    return best && finding_nearness(best) > PROMISING_LOG_ODDS;
}

static void search_view(struct search *search, const struct sequences *sequences,
                        const struct view *view, struct viewpoint viewpoint)
{
    const bool is_sure = is_believed(sequences, SURE_LOG_ODDS);
    search_set_view(search, view, viewpoint);
    if (sequences->count > 0)
        search_onwards(search, &sequences->items[0].latest);
    if (!is_sure || !finding_explains(search_best(search), view))
        search_index(search, is_sure ? CANDIDATES_WHEN_SURE : CANDIDATES);
}

/* The viewpoint that has just served. Then, for a camera that looks up, the next few headings; and
 * for one that looks ahead, now and then, a tilt or a sidestep. Returns how many. */
static int list_viewpoints(struct strategy *strategy, const struct sequences *sequences,
                           enum mount mount, struct viewpoint *viewpoints)
{
    static const struct viewpoint AHEAD[] = {
        {ROLL_RADIANS, 0}, {0, 1}, {-ROLL_RADIANS, 0}, {0, -1}};
    const struct finding *latest = &sequences->items[0].latest;
    const bool is_following = is_believed(sequences, 0);
    int count = 0;
    if (sequences->count > 0 && (is_following || !viewpoint_is_plain(latest->viewpoint))) {
        const float roll = latest->viewpoint.roll + latest->verification.roll;
        viewpoints[0] =
            (struct viewpoint){fabsf(roll) > ROLL_RADIANS / 4 ? roll : 0, latest->viewpoint.side};
        count += !viewpoint_is_plain(viewpoints[0]);
    }
    for (int i = 0; mount == MOUNT_UP && i < HEADINGS_A_FRAME; i++)
        viewpoints[count++] =
            (struct viewpoint){ROLL_RADIANS * (1 + strategy->turn++ % (HEADINGS - 1)), 0};
    if (mount == MOUNT_FORWARD && (is_following || strategy->failures++ % FRAMES_PER_TRY == 0))
        viewpoints[count++] = AHEAD[strategy->turn++ % COUNT_OF(AHEAD)];
    return count;
}

void strategy_search(struct strategy *strategy, const struct sequences *sequences,
                     const struct sighting *sighting, struct search *search)
{
    struct viewpoint viewpoints[1 + HEADINGS_A_FRAME];
    search_view(search, sequences, &sighting->view, (struct viewpoint){0});
    if (is_promising(search) || (!search->has_candidates && search->mount != MOUNT_UP))
        return;
    const int count = list_viewpoints(strategy, sequences, search->mount, viewpoints);
    for (int i = 0; i < count && !is_promising(search); i++) {
        viewpoint_describe(strategy->extractor, sighting, viewpoints[i], &strategy->view);
        search_view(search, sequences, &strategy->view, viewpoints[i]);
    }
}
