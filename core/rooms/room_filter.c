#include "core/rooms/room_filter.h"

#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

/* Frames closer together than this repeat each other, and count for less. */
#define FRAME_SECONDS 0.2f
#define MOST_FRAMES_AT_ONCE 2.0f

/* How often the robot is kidnapped, per second; and the chance of that when two frames in a row are
 * less similar than SCENE_SIMILARITY. */
#define KIDNAPPING_RATE 2.5e-4f
#define KIDNAPPING_RATE_WHILE_BLIND 0.2f
#define KIDNAPPING_AT_A_NEW_SCENE 0.05f
#define SCENE_SIMILARITY 0.1f

#define SUGGESTED_SHARE 0.05f

/* The open-set score is a running mean of the fit, plus a share of this frame's to answer sooner.
 */
#define OPEN_SET_SECONDS 2.5f
#define SHARE_OF_THIS_FRAME 0.23f

#define DECISION_WITHOUT_RIVALS 0.5f
#define ODDS_PER_MARGIN 3.0f

struct room_filter {
    int room_count, width;
    struct hmm_filter *hmm; /* NULL when the HMM has no states */
    bool has_past;
    float *previous_embedding;
    float fit, mean_fit, mean_fit_seconds;
    float probabilities[MAX_ROOMS];
};

struct room_filter *room_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                    struct arena *arena)
{
    struct room_filter *filter = arena_take(arena, 1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->room_count = hmm->room_count;
    filter->width = hmm->embeddings.width;
    if (hmm->state_count)
        filter->hmm = hmm_filter_new(hmm, kernels, arena);
    ARENA_ARRAY(arena, filter->previous_embedding, filter->width);
    return arena->failed ? NULL : filter;
}

void room_filter_reset(struct room_filter *filter)
{
    filter->has_past = false;
}

void room_filter_suggest(struct room_filter *filter, int room)
{
    if (filter->hmm && filter->has_past)
        hmm_filter_mix(filter->hmm, room, SUGGESTED_SHARE);
}

float frame_weight(float seconds)
{
    return MIN(seconds / FRAME_SECONDS, MOST_FRAMES_AT_ONCE);
}

static void judge_alone(struct room_filter *filter, const struct judgement *judgement,
                        struct belief *belief)
{
    belief->raw = belief->best = judgement->vote;
    float top = judgement->margins[belief->best];
    for (int room = 0; room < filter->room_count; room++)
        filter->probabilities[room] =
            expf(ODDS_PER_MARGIN * MIN(judgement->margins[room] - top, 0));
    belief->probabilities = filter->probabilities;
}

/* The prediction step. Returns the seconds that passed. */
static float predict(struct room_filter *filter, const struct observation *observation,
                     struct belief *belief)
{
    const bool is_timed = filter->has_past && observation->seconds > 0;
    const float seconds = is_timed ? observation->seconds : FRAME_SECONDS;
    float kidnapping = seconds * KIDNAPPING_RATE;
    if (!filter->has_past) {
        kidnapping = 1;
        filter->fit = filter->mean_fit = filter->mean_fit_seconds = 0;
    } else if (observation->blind) {
        kidnapping = 1 - expf(-seconds * KIDNAPPING_RATE_WHILE_BLIND);
    } else if (vector_dot(observation->embedding, filter->previous_embedding, filter->width) <
               SCENE_SIMILARITY) {
        kidnapping = KIDNAPPING_AT_A_NEW_SCENE;
        belief->scene_changed = true;
    }
    hmm_filter_predict(filter->hmm, filter->has_past ? seconds : 0, kidnapping);
    memcpy(filter->previous_embedding, observation->embedding, filter->width * sizeof(float));
    filter->has_past = true;
    filter->mean_fit_seconds *= expf(-seconds / OPEN_SET_SECONDS);
    return seconds;
}

/* Past the margin, a larger decision says no more. */
static float decision_for(const struct judgement *judgement, int room)
{
    float decision = judgement->worst[room];
    return decision > CERTAIN_DECISION / 2 ? DECISION_WITHOUT_RIVALS : CLAMP(decision, -1, 1);
}

/* Against few rivals even a view of nothing known wins clearly, so the similarity caps the
 * decision.
 */
static void follow_fit(struct room_filter *filter, float similarity, float decision, float seconds)
{
    const float fit = similarity + MIN(decision, (filter->room_count - 0.5f) * MAX(similarity, 0));
    filter->fit = MIN(fit, FULL_FIT);
    filter->mean_fit_seconds += seconds;
    filter->mean_fit += (filter->fit - filter->mean_fit) * seconds / filter->mean_fit_seconds;
}

static void follow(struct room_filter *filter, const struct observation *observation,
                   struct belief *belief)
{
    /* What passes a parked robot says nothing of its room, so its belief and its fit both stay. */
    const bool stays = observation->parked && filter->has_past;
    const float seconds = stays ? 0 : predict(filter, observation, belief);
    const struct hmm_evidence evidence =
        hmm_filter_observe(filter->hmm, observation->embedding, observation->judgement->margins,
                           observation->allowed, observation->blind ? 0 : frame_weight(seconds));
    belief->probabilities = hmm_filter_rooms(filter->hmm);
    belief->raw = evidence.raw;
    belief->best = vector_argmax(belief->probabilities, filter->room_count);
    belief->share_among_aliases = hmm_filter_share_among_aliases(filter->hmm, belief->best);
    if (!observation->blind && !stays)
        follow_fit(filter, evidence.similarity, decision_for(observation->judgement, belief->best),
                   seconds);
}

static float log_odds_of_best(const struct belief *belief, int room_count)
{
    float others = 1e-9f;
    for (int room = 0; room < room_count; room++)
        others += room == belief->best ? 0 : belief->probabilities[room];
    return logf((belief->probabilities[belief->best] + 1e-9f) / others);
}

void room_filter_step(struct room_filter *filter, const struct observation *observation,
                      struct belief *belief)
{
    *belief = (struct belief){.blind = observation->blind, .share_among_aliases = 1};
    if (filter->hmm)
        follow(filter, observation, belief);
    else
        judge_alone(filter, observation->judgement, belief);
    belief->open_set_score =
        filter->mean_fit + SHARE_OF_THIS_FRAME * (filter->fit - filter->mean_fit);
    belief->cues[CUE_CONSTANT] = 1;
    belief->cues[CUE_ODDS] = log_odds_of_best(belief, filter->room_count) / 10;
    belief->cues[CUE_DECISION] = decision_for(observation->judgement, belief->best);
    belief->cues[CUE_OPEN_SET_SCORE] = belief->open_set_score;
}
