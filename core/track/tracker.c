#include "core/track/tracker.h"

#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/pipeline/classifier.h"

#include <math.h>
#include <string.h>

/* Frames closer together than this repeat each other, and count for less. */
#define FRAME_SECONDS 0.2f
#define MOST_FRAMES_AT_ONCE 2.0f
#define MEMORY_SECONDS 10.0 /* after a longer gap the past says nothing */

/* How often the robot is carried elsewhere, per second; and the chance of that when a view has
 * nothing in common with the one before. */
#define CARRIED_RATE 2.5e-4f
#define CARRIED_RATE_WHILE_BLIND 0.2f
#define CARRIED_AT_A_CUT 0.05f
#define CUT_SIMILARITY 0.1f

/* Familiarity is mostly the recent mean of the fit, and partly this frame's, to answer sooner. */
#define FAMILIARITY_SECONDS 2.5f
#define SHARE_OF_THIS_FRAME 0.23f

#define DECISION_WITHOUT_RIVALS 0.5f
#define ODDS_PER_MARGIN 3.0f

struct tracker {
    int room_count, width;
    struct place_filter *filter; /* NULL when the map has no places */
    bool has_past;
    double seconds;
    float *previous_embedding;
    float fit, mean_fit, mean_fit_seconds;
    float margins[MAX_ROOMS], probabilities[MAX_ROOMS];
};

struct tracker *tracker_new(const struct place_map *map, const struct kernels *kernels,
                            struct arena *arena)
{
    struct tracker *tracker = arena_take(arena, 1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->room_count = map->room_count;
    tracker->width = map->width;
    if (map->place_count)
        tracker->filter = place_filter_new(map, kernels, arena);
    ARENA_ARRAY(arena, tracker->previous_embedding, map->width);
    return arena->failed ? NULL : tracker;
}

void tracker_reset(struct tracker *tracker)
{
    tracker->has_past = false;
}

static void judge_alone(struct tracker *tracker, const float *decisions, struct belief *belief)
{
    belief->raw = belief->best = classifier_vote(decisions, tracker->room_count);
    float top = tracker->margins[belief->best];
    for (int room = 0; room < tracker->room_count; room++)
        tracker->probabilities[room] = expf(ODDS_PER_MARGIN * MIN(tracker->margins[room] - top, 0));
    belief->probabilities = tracker->probabilities;
}

/* Moves the filter on to the frame's time, and returns the seconds that passed. */
static float let_time_pass(struct tracker *tracker, const struct observation *observation)
{
    double gap = observation->seconds - tracker->seconds;
    float seconds = gap > 0 && gap < MEMORY_SECONDS ? (float)gap : FRAME_SECONDS;
    float carried = seconds * CARRIED_RATE;
    if (!tracker->has_past || gap >= MEMORY_SECONDS) {
        carried = 1;
        seconds = FRAME_SECONDS;
        tracker->fit = tracker->mean_fit = tracker->mean_fit_seconds = 0;
    } else if (observation->blind) {
        carried = 1 - expf(-seconds * CARRIED_RATE_WHILE_BLIND);
    } else if (vector_dot(observation->embedding, tracker->previous_embedding, tracker->width) <
               CUT_SIMILARITY) {
        carried = CARRIED_AT_A_CUT;
    }
    place_filter_predict(tracker->filter, carried < 1 ? seconds : 0, carried);
    memcpy(tracker->previous_embedding, observation->embedding, tracker->width * sizeof(float));
    tracker->has_past = true;
    tracker->seconds = observation->seconds;
    tracker->mean_fit_seconds *= expf(-seconds / FAMILIARITY_SECONDS);
    return seconds;
}

/* Past the margin, a larger decision says no more. */
static float decision_for(const struct tracker *tracker, const float *decisions, int room)
{
    float decision = classifier_worst_decision(decisions, tracker->room_count, room);
    return decision > CERTAIN_DECISION / 2 ? DECISION_WITHOUT_RIVALS : CLAMP(decision, -1, 1);
}

static void follow(struct tracker *tracker, const struct observation *observation,
                   struct belief *belief)
{
    float seconds = let_time_pass(tracker, observation);
    float frames = observation->blind ? 0 : MIN(seconds / FRAME_SECONDS, MOST_FRAMES_AT_ONCE);
    struct place_evidence evidence =
        place_filter_observe(tracker->filter, observation->embedding, tracker->margins, frames);
    belief->probabilities = place_filter_rooms(tracker->filter);
    belief->raw = evidence.raw;
    belief->best = vector_argmax(belief->probabilities, tracker->room_count);
    if (!observation->blind) {
        /* Against few rivals even a view of nothing known wins clearly, so it must be similar too.
         */
        float decision = decision_for(tracker, observation->decisions, belief->best);
        float fit = evidence.similarity +
                    MIN(decision, (tracker->room_count - 0.5f) * MAX(evidence.similarity, 0));
        tracker->fit = MIN(fit, FULL_FIT);
        tracker->mean_fit_seconds += seconds;
        tracker->mean_fit +=
            (tracker->fit - tracker->mean_fit) * seconds / tracker->mean_fit_seconds;
    }
}

static float log_odds_of_best(const struct belief *belief, int room_count)
{
    float others = 1e-9f;
    for (int room = 0; room < room_count; room++)
        others += room == belief->best ? 0 : belief->probabilities[room];
    return logf((belief->probabilities[belief->best] + 1e-9f) / others);
}

void tracker_step(struct tracker *tracker, const struct observation *observation,
                  struct belief *belief)
{
    classifier_margins(observation->decisions, tracker->room_count, tracker->margins);
    if (tracker->filter)
        follow(tracker, observation, belief);
    else
        judge_alone(tracker, observation->decisions, belief);
    belief->blind = observation->blind;
    belief->familiarity =
        tracker->mean_fit + SHARE_OF_THIS_FRAME * (tracker->fit - tracker->mean_fit);
    belief->cues[CUE_CONSTANT] = 1;
    belief->cues[CUE_ODDS] = log_odds_of_best(belief, tracker->room_count) / 10;
    belief->cues[CUE_DECISION] = decision_for(tracker, observation->decisions, belief->best);
    belief->cues[CUE_FAMILIARITY] = belief->familiarity;
}
