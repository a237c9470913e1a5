#include "core/loops/strategy.h"

#include <math.h>

#define PROMISING_LOG_ODDS 1.5f        /* of nearness */
#define ROLL_RADIANS ((float)M_PI / 6) /* descriptors bear half of this, either way */

enum {
    CANDIDATES = 3,
    CANDIDATES_WHEN_SURE = 2,
    HEADINGS = 12,
    HEADINGS_A_FRAME = 3,
    FRAMES_PER_TILT = 6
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
                        const struct view *view, float roll)
{
    const bool is_sure = is_believed(sequences, SURE_LOG_ODDS);
    search_set_view(search, view, roll);
    if (sequences->count > 0)
        search_onwards(search, &sequences->items[0].latest);
    if (!is_sure || !finding_explains(search_best(search), view))
        search_index(search, is_sure ? CANDIDATES_WHEN_SURE : CANDIDATES);
}

/* The roll that has just served. Then, for a camera that looks up, the next few headings; and for
 * one that looks ahead, now and then, a tilt to either side. Returns how many. */
static int list_rolls(struct strategy *strategy, const struct sequences *sequences,
                      enum mount mount, float *rolls)
{
    const struct finding *latest = &sequences->items[0].latest;
    const bool is_following = is_believed(sequences, 0);
    int count = 0;
    if (sequences->count > 0 && (is_following || latest->roll != 0)) {
        rolls[0] = latest->roll + latest->verification.roll;
        count += fabsf(rolls[0]) > ROLL_RADIANS / 4;
    }
    for (int i = 0; mount == MOUNT_UP && i < HEADINGS_A_FRAME; i++)
        rolls[count++] = ROLL_RADIANS * (1 + strategy->next_roll++ % (HEADINGS - 1));
    if (mount == MOUNT_FORWARD && (is_following || strategy->failures++ % FRAMES_PER_TILT == 0))
        rolls[count++] = strategy->next_roll++ % 2 ? ROLL_RADIANS : -ROLL_RADIANS;
    return count;
}

void strategy_search(struct strategy *strategy, const struct sequences *sequences,
                     const struct sighting *sighting, struct search *search)
{
    float rolls[1 + HEADINGS_A_FRAME];
    search_view(search, sequences, &sighting->view, 0);
    if (is_promising(search) || (!search->has_candidates && search->mount != MOUNT_UP))
        return;
    const int count = list_rolls(strategy, sequences, search->mount, rolls);
    if (count > 0)
        extractor_detect(strategy->extractor, &sighting->base);
    for (int i = 0; i < count && !is_promising(search); i++) {
        extractor_describe_rolled(strategy->extractor, rolls[i], &strategy->rolled);
        view_keep(&strategy->rolled, sighting->world);
        search_view(search, sequences, &strategy->rolled, rolls[i]);
    }
}
