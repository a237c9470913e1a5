#include "core/rooms/room_filter.h"

#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/rooms/classifier.h"

#include <math.h>
#include <string.h>

/* Frames closer together than this repeat each other, and count for less. */
#define FRAME_SECONDS 0.2f
#define MOST_FRAMES_AT_ONCE 2.0f
#define MEMORY_SECONDS 10.0 /* after a longer gap the past says nothing */

/* How often the robot is kidnapped elsewhere, per second; and the chance of that when a view has
 * nothing in common with the one before. */
#define KIDNAPPED_RATE 2.5e-4f
#define KIDNAPPED_RATE_WHILE_BLIND 0.2f
#define KIDNAPPED_AT_A_CUT 0.05f
#define CUT_SIMILARITY 0.1f

/* open-set score is mostly the recent mean of the fit, and partly this frame's, to answer sooner.
 */
#define OPEN_SET_SECONDS 2.5f
#define SHARE_OF_THIS_FRAME 0.23f

#define DECISION_WITHOUT_RIVALS 0.5f
#define ODDS_PER_MARGIN 3.0f

struct room_filter {
    int room_count, width;
    struct hmm_filter *filter; /* NULL when the HMM has no states */
    bool has_past;
    double seconds;
    float *previous_embedding;
    float fit, mean_fit, mean_fit_seconds;
    float probabilities[MAX_ROOMS];
};

struct room_filter *room_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                    struct arena *arena)
{
    struct room_filter *room_filter = arena_take(arena, 1, sizeof *room_filter);
    if (!room_filter)
        return NULL;
    room_filter->room_count = hmm->room_count;
    room_filter->width = hmm->embeddings.width;
    if (hmm->state_count)
        room_filter->filter = hmm_filter_new(hmm, kernels, arena);
    ARENA_ARRAY(arena, room_filter->previous_embedding, hmm->embeddings.width);
    return arena->failed ? NULL : room_filter;
}

void room_filter_reset(struct room_filter *room_filter)
{
    room_filter->has_past = false;
}

static void judge_alone(struct room_filter *room_filter, const struct judgement *judgement,
                        struct belief *belief)
{
    belief->raw = belief->best = judgement->vote;
    float top = judgement->margins[belief->best];
    for (int room = 0; room < room_filter->room_count; room++)
        room_filter->probabilities[room] =
            expf(ODDS_PER_MARGIN * MIN(judgement->margins[room] - top, 0));
    belief->probabilities = room_filter->probabilities;
}

/* Moves the filter on to the frame's time, and returns the seconds that passed. */
static float let_time_pass(struct room_filter *room_filter, const struct observation *observation)
{
    double gap = observation->seconds - room_filter->seconds;
    float seconds = gap > 0 && gap < MEMORY_SECONDS ? (float)gap : FRAME_SECONDS;
    float kidnapped = seconds * KIDNAPPED_RATE;
    if (!room_filter->has_past || gap >= MEMORY_SECONDS) {
        kidnapped = 1;
        seconds = FRAME_SECONDS;
        room_filter->fit = room_filter->mean_fit = room_filter->mean_fit_seconds = 0;
    } else if (observation->blind) {
        kidnapped = 1 - expf(-seconds * KIDNAPPED_RATE_WHILE_BLIND);
    } else if (vector_dot(observation->embedding, room_filter->previous_embedding,
                          room_filter->width) < CUT_SIMILARITY) {
        kidnapped = KIDNAPPED_AT_A_CUT;
    }
    hmm_filter_predict(room_filter->filter, kidnapped < 1 ? seconds : 0, kidnapped);
    memcpy(room_filter->previous_embedding, observation->embedding,
           room_filter->width * sizeof(float));
    room_filter->has_past = true;
    room_filter->seconds = observation->seconds;
    room_filter->mean_fit_seconds *= expf(-seconds / OPEN_SET_SECONDS);
    return seconds;
}

/* Past the margin, a larger decision says no more. */
static float decision_for(const struct judgement *judgement, int room)
{
    float decision = judgement->worst[room];
    return decision > CERTAIN_DECISION / 2 ? DECISION_WITHOUT_RIVALS : CLAMP(decision, -1, 1);
}

static void follow(struct room_filter *room_filter, const struct observation *observation,
                   struct belief *belief)
{
    float seconds = let_time_pass(room_filter, observation);
    float frames = observation->blind ? 0 : MIN(seconds / FRAME_SECONDS, MOST_FRAMES_AT_ONCE);
    struct hmm_evidence evidence = hmm_filter_observe(room_filter->filter, observation->embedding,
                                                      observation->judgement->margins, frames);
    belief->probabilities = hmm_filter_rooms(room_filter->filter);
    belief->raw = evidence.raw;
    belief->best = vector_argmax(belief->probabilities, room_filter->room_count);
    if (!observation->blind) {
        /* Against few rivals even a view of nothing known wins clearly, so it must be similar too.
         */
        float decision = decision_for(observation->judgement, belief->best);
        float fit = evidence.similarity +
                    MIN(decision, (room_filter->room_count - 0.5f) * MAX(evidence.similarity, 0));
        room_filter->fit = MIN(fit, FULL_FIT);
        room_filter->mean_fit_seconds += seconds;
        room_filter->mean_fit +=
            (room_filter->fit - room_filter->mean_fit) * seconds / room_filter->mean_fit_seconds;
    }
}

static float log_odds_of_best(const struct belief *belief, int room_count)
{
    float others = 1e-9f;
    for (int room = 0; room < room_count; room++)
        others += room == belief->best ? 0 : belief->probabilities[room];
    return logf((belief->probabilities[belief->best] + 1e-9f) / others);
}

void room_filter_step(struct room_filter *room_filter, const struct observation *observation,
                      struct belief *belief)
{
    if (room_filter->filter)
        follow(room_filter, observation, belief);
    else
        judge_alone(room_filter, observation->judgement, belief);
    belief->blind = observation->blind;
    belief->open_set_score =
        room_filter->mean_fit + SHARE_OF_THIS_FRAME * (room_filter->fit - room_filter->mean_fit);
    belief->cues[CUE_CONSTANT] = 1;
    belief->cues[CUE_ODDS] = log_odds_of_best(belief, room_filter->room_count) / 10;
    belief->cues[CUE_DECISION] = decision_for(observation->judgement, belief->best);
    belief->cues[CUE_OPEN_SET_SCORE] = belief->open_set_score;
}
