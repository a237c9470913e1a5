#include "core/localiser/fusion.h"

#include "core/base/vectors.h"
#include "core/rooms/room_filter.h"

#include <math.h>
#include <string.h>

/* The log odds are bounded, so that some seconds of contrary views overturn any past. A pose earns
 * more, since it would also have shown the robot leaving. */
#define MOST_BY_MATCHES 5.0f
#define MOST_BY_POSE 9.0f
#define LEAST_LOG_ODDS (-5.0f)

/* The open-set margin adds to the log odds, within these bounds. It cannot outweigh a rich view
 * that matches nothing. */
#define LEAST_MARGIN (-0.3f)
#define MOST_MARGIN 0.2f

#define MISS_FACTOR 6.0f
#define RETURN_PENALTY 0.7f

/* The taught share is a running mean over this long, and starts at 1/2 with the weight of that. */
#define SHARE_SECONDS 300.0f
#define FIRST_SHARE_SECONDS 10.0f

/* A view that the map does not verify is of a taught room with the probability share^power. The
 * power is lower if the room filter knows the view. */
#define SHARE_POWER 2.5f
#define KNOWN_SHARE_POWER 1.5f

/* How often `best` is right when a verified keyframe is of that room, or a pose is well within it.
 */
#define VERIFIED_CONFIDENCE 0.93f
#define POSED_CONFIDENCE 0.99f
#define UNVERIFIED_CONFIDENCE 0.6f

/* For one picture: P(room) ∝ (votes + 6)^5 (the filter's probability + 0.05)^0.2. */
#define VOTE_FLOOR 6.0f
#define VOTE_POWER 5.0f
#define FILTER_FLOOR 0.05f
#define FILTER_POWER 0.2f
#define LOG_ODDS_OF_ONE_PICTURE 5.0f /* in units of one frame of a drive */

static float view_log_odds(const struct room_evidence *evidence,
                           const struct room_decision *decision)
{
    return evidence->log_odds - decision->matchability * evidence->expected_log_odds +
           CLAMP(decision->open_set_margin, LEAST_MARGIN, MOST_MARGIN);
}

/* The more of its time the robot spends outside the taught rooms, the likelier it is that a view
 * with no match means it has left them. And a robot that a pose has shown leaving will get one on
 * its return, so matches alone then count for less. */
static float prior_penalty(const struct fusion *fusion, const struct room_evidence *evidence,
                           const struct room_decision *decision)
{
    const float missed =
        evidence->likeliest == NO_ROOM ? decision->matchability * evidence->expected_log_odds : 0;
    return MISS_FACTOR * missed * (1 - fusion->taught_share) +
           (fusion->has_left ? RETURN_PENALTY : 0);
}

static void update(struct fusion *fusion, const struct room_evidence *evidence,
                   const struct room_decision *decision)
{
    const float before = evidence->was_kidnapped ? MIN(fusion->log_odds, 0) : fusion->log_odds;
    const float view =
        view_log_odds(evidence, decision) - prior_penalty(fusion, evidence, decision);
    if (evidence->by_pose)
        fusion->log_odds = MIN(evidence->log_odds, MOST_BY_POSE);
    else if (evidence->is_parked) /* one view again and again: no new evidence, and no new room */
        fusion->log_odds = MAX(before, MIN(LOG_ODDS_OF_ONE_PICTURE * view, MOST_BY_MATCHES));
    else
        fusion->log_odds =
            MIN(before + view * frame_weight(decision->seconds), MAX(before, MOST_BY_MATCHES));
    fusion->log_odds = MAX(fusion->log_odds, LEAST_LOG_ODDS);
}

/* `if_taught` is the probability that `best` is right, given that the room is a taught one. */
static void conclude(float log_odds, float if_taught, float otherwise,
                     struct room_decision *decision)
{
    const float taught = 1 / (1 + expf(-log_odds));
    decision->known = log_odds > 0;
    decision->confidence = taught * if_taught + (1 - taught) * otherwise;
}

void fusion_doubt(struct fusion *fusion, struct room_decision *decision)
{
    fusion->log_odds = MIN(fusion->log_odds, -0.5f);
    conclude(fusion->log_odds, decision->confidence, 0, decision);
}

void fusion_step(struct fusion *fusion, const struct room_evidence *evidence,
                 struct room_decision *decision)
{
    update(fusion, evidence, decision);
    fusion->share_seconds =
        CLAMP(fusion->share_seconds + decision->seconds, FIRST_SHARE_SECONDS, SHARE_SECONDS);
    fusion->taught_share += decision->seconds / fusion->share_seconds *
                            ((float)(fusion->log_odds > 0) - fusion->taught_share);
    if (evidence->likeliest != NO_ROOM)
        fusion->confirmed = evidence->likeliest;
    /* The map vouches for a room, and not for wherever the filter has drifted since. */
    const bool is_vouched =
        evidence->likeliest != NO_ROOM || decision->best == fusion->confirmed || decision->known;
    float if_taught = MAX(decision->confidence, UNVERIFIED_CONFIDENCE);
    if (evidence->by_pose && evidence->likeliest != NO_ROOM) {
        memcpy(decision->scores, evidence->rooms, decision->room_count * sizeof(float));
        decision->best = evidence->likeliest;
        if_taught = POSED_CONFIDENCE * decision->scores[decision->best];
    } else if (evidence->likeliest == decision->best) {
        if_taught = MAX(if_taught, VERIFIED_CONFIDENCE);
    }
    /* Where the building is mostly taught, an unverified view is mostly a taught room from a new
     * side. */
    fusion->has_left = fusion->log_odds <= 0 && (fusion->has_left || evidence->by_pose);
    const float power = decision->known ? KNOWN_SHARE_POWER : SHARE_POWER;
    const float unverified = fusion->has_left ? 0 : powf(fusion->taught_share, power);
    conclude(fusion->log_odds, if_taught, unverified * if_taught, decision);
    decision->known &= is_vouched;
}

void fusion_start(struct fusion *fusion, const struct room_evidence *evidence,
                  struct room_decision *decision)
{
    float *scores = decision->scores;
    *fusion = (struct fusion){
        .confirmed = NO_ROOM, .taught_share = 0.5f, .share_seconds = FIRST_SHARE_SECONDS};
    if (evidence->by_pose) {
        fusion_step(fusion, evidence, decision);
        return;
    }
    for (int room = 0; room < decision->room_count; room++)
        scores[room] = powf(evidence->rooms[room] + VOTE_FLOOR, VOTE_POWER) *
                       powf(scores[room] + FILTER_FLOOR, FILTER_POWER);
    const float total = vector_sum(scores, decision->room_count);
    for (int room = 0; room < decision->room_count; room++)
        scores[room] /= total;
    decision->best = vector_argmax(scores, decision->room_count);
    decision->confidence = POSED_CONFIDENCE * scores[decision->best];
    const float log_odds = CLAMP(LOG_ODDS_OF_ONE_PICTURE * view_log_odds(evidence, decision),
                                 LEAST_LOG_ODDS, MOST_BY_MATCHES);
    /* On the move, the next step counts this view. A parked robot's step never lowers the odds. */
    if (evidence->is_parked)
        fusion->log_odds = log_odds;
    conclude(log_odds, decision->confidence, 0, decision);
}
