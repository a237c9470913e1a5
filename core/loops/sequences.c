/* A sequential probability ratio test for each hypothesis. Look-alike places match as well as true
 * ones, but seldom for long, so evidence has to add up over travel. A finding either starts a
 * sequence or continues one, whichever is likelier (the Viterbi rule):
 *
 *     log odds = max(prior + e, the predecessor's log odds + looks e)
 *
 * where e is the log likelihood ratio of one look. A sequence that finds no successor loses odds.
 */
#include "core/loops/sequences.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The evidence of a look rises with the area that matches. It falls when less than the usual share
 * of the keyframe is found again, and when another place matches too. */
#define EVEN_CELLS 14.0f
#define ODDS_PER_LOG_CELLS 2.8f
#define USUAL_SHARE 0.3f
#define FREE_AMBIGUITY 0.2f
#define ODDS_PER_AMBIGUITY 5.0f
#define ODDS_PER_MISS 2.0f
#define MAX_LOG_ODDS 8.0f /* so that a few misses end any sequence */

/* A robot is usually switched on in a known place. One that has just left a known route often
 * joins another. One that has long been among new places joins a given one of n keyframes with odds
 * of 1 / n. */
#define PRIOR_AT_START 1.2f
#define PRIOR_NEAR_A_ROUTE (-1.5f)
#define PRIOR_DECAY_PER_LOOK 0.02f
enum { FEW_KEYFRAMES = 40, MANY_KEYFRAMES = 1000 };
/* Where look-alikes are common, the next match may be one although its twin is not yet known. */
#define ODDS_PER_ALIASING 8.0f
#define ALIASING_RATE 0.05f
enum { STRONG_CELLS = 20 };

/* For each look, a sequence goes on by a few keyframes; it may jump further, or back, at a price.
 */
enum { STEP_BACK = 1, STEP_ON = 3, JUMP_BACK = 3, JUMP_ON = 6 };
#define ODDS_PER_JUMP 1.0f
#define REPEATED_KEYFRAME_WEIGHT 0.25f /* another look at one keyframe is not independent */

/* A frame may be a metre or so, and half a radian, from its keyframe. */
#define SLACK_METRES 2.0
#define SLACK_RADIANS 1.0
#define ODOMETRY_DRIFT 0.1 /* of the distance driven */
#define ODDS_BY_ODOMETRY 0.5f
#define ODDS_AGAINST_ODOMETRY 6.0f

void sequences_reset(struct sequences *sequences)
{
    sequences->count = 0;
    sequences->start_prior = PRIOR_AT_START;
    sequences->route_prior = -INFINITY;
}

static float prior_of(const struct sequences *sequences)
{
    return fmaxf(sequences->start_prior, sequences->route_prior) -
           ODDS_PER_ALIASING * fmaxf(sequences->aliasing - FREE_AMBIGUITY, 0);
}

/* Look-alikes keep a robot from joining a route, but do not throw it off one that it is on. */
static float evidence_of(const struct finding *finding, bool is_on_route)
{
    const float evidence = ODDS_PER_LOG_CELLS * logf(finding->cells / EVEN_CELLS) +
                           logf(fminf(finding->share / USUAL_SHARE, 1));
    const float doubt = ODDS_PER_AMBIGUITY * fmaxf(finding->ambiguity - FREE_AMBIGUITY, 0);
    const bool stays = is_on_route && finding->cells >= EVEN_CELLS;
    return fmaxf(evidence - doubt, stays ? 0 : -ODDS_PER_MISS);
}

/* 1 if the robot has driven as it did between the two keyframes, -1 if not, and 0 if unknown. */
static int odometry_agreement(const struct sequence *before, const struct sequence *after)
{
    struct pose now, then;
    if (!frame_odometry_between(&before->frame, &after->frame, &now) ||
        !frame_odometry_between(&before->keyframe, &after->keyframe, &then))
        return 0;
    const bool turns_alike = after->frame.camera.mount != MOUNT_FORWARD ||
                             fabs(angle_wrap(now.heading - then.heading)) <= SLACK_RADIANS;
    return turns_alike && fabs(hypot(now.x, now.y) - hypot(then.x, then.y)) <= SLACK_METRES ? 1
                                                                                            : -1;
}

/* By the wheels, the keyframe is further off than their drift can explain. */
static bool odometry_objects(const struct sequence *sequence, double metres_driven)
{
    struct pose apart;
    return frame_odometry_between(&sequence->keyframe, &sequence->frame, &apart) &&
           hypot(apart.x, apart.y) > 2 * SLACK_METRES + ODOMETRY_DRIFT * metres_driven;
}

/* Minus infinity if `next` cannot continue `last`. */
static float continued(const struct memory *memory, const struct sequence *last,
                       const struct sequence *next, float looks)
{
    const int from = last->latest.slot, to = next->latest.slot;
    const int agreement = odometry_agreement(last, next);
    const float reach = 1 + last->looks_since;
    if (agreement < 0 || memory_id(memory, from) != last->latest.id ||
        !memory_is_within(memory, from, to, JUMP_BACK, JUMP_ON * reach))
        return -INFINITY;
    float evidence =
        evidence_of(&next->latest, last->log_odds > SURE_LOG_ODDS) + ODDS_BY_ODOMETRY * agreement;
    if (evidence > 0 && from == to)
        evidence *= REPEATED_KEYFRAME_WEIGHT;
    const bool is_step = memory_is_within(memory, from, to, STEP_BACK, STEP_ON * reach);
    return last->log_odds + looks * evidence - (is_step ? 0 : ODDS_PER_JUMP);
}

static float weigh(const struct sequences *sequences, const struct memory *memory,
                   const struct observation *observation, const struct sequence *next)
{
    const double driven = observation->metres - memory_travel(memory, next->latest.slot).metres;
    /* The wheels know nothing of a kidnapping. */
    const bool objects = sequences->start_prior < PRIOR_AT_START && odometry_objects(next, driven);
    float best = prior_of(sequences) + evidence_of(&next->latest, false) -
                 (objects ? ODDS_AGAINST_ODOMETRY : 0);
    for (int i = 0; i < sequences->count; i++)
        best = fmaxf(best, continued(memory, &sequences->items[i], next, observation->looks));
    return fminf(best, MAX_LOG_ODDS);
}

/* Keeps the likeliest, and only one for each stretch of a route. */
static void offer(struct sequences *sequences, const struct sequence *offered)
{
    struct sequence *items = sequences->items;
    int at = 0, replaced = 0;
    while (at < sequences->count && items[at].log_odds >= offered->log_odds)
        at++;
    while (replaced < MIN(sequences->count, MAX_SEQUENCES - 1) &&
           llabs(items[replaced].latest.id - offered->latest.id) > JUMP_BACK)
        replaced++;
    if (offered->log_odds <= prior_of(sequences) || at > replaced)
        return;
    sequences->count += replaced == sequences->count;
    memmove(items + at + 1, items + at, (replaced - at) * sizeof *items);
    items[at] = *offered;
}

/* A running mean over strong matches. One is a look-alike as far as it has a rival, or is not
 * believed: where many lead to no loop, the next is suspect too. */
static float updated_aliasing(float aliasing, const struct observation *observation,
                              const float *log_odds)
{
    const struct finding *best = NULL;
    float most = -INFINITY;
    for (int i = 0; i < observation->count; i++) {
        most = fmaxf(most, log_odds[i]);
        if (observation->findings[i].cells >= (best ? best->cells : STRONG_CELLS))
            best = &observation->findings[i];
    }
    if (!best)
        return aliasing;
    const float doubt = fmaxf(best->ambiguity, logistic(-most));
    return aliasing + ALIASING_RATE * observation->looks * (doubt - aliasing);
}

void sequences_step(struct sequences *sequences, struct memory *memory,
                    const struct observation *observation, float *log_odds)
{
    struct sequences next = {
        .aliasing = sequences->aliasing,
        .start_prior = sequences->start_prior - observation->looks * ODDS_PER_MISS,
        .route_prior = fmaxf(sequences->route_prior - observation->looks * PRIOR_DECAY_PER_LOOK,
                             -logf(CLAMP(memory_count(memory), FEW_KEYFRAMES, MANY_KEYFRAMES))),
    };
    for (int i = 0; i < observation->count; i++) {
        struct sequence sequence = {.latest = observation->findings[i],
                                    .frame = *observation->frame};
        struct keyframe identity;
        if (sequence.frame.has_odometry &&
            memory_read_identity(memory, sequence.latest.slot, &identity))
            sequence.keyframe = identity.frame;
        log_odds[i] = sequence.log_odds = weigh(sequences, memory, observation, &sequence);
        offer(&next, &sequence);
    }
    for (int i = 0; i < sequences->count; i++) {
        struct sequence missed = sequences->items[i];
        missed.log_odds -= observation->looks * ODDS_PER_MISS;
        missed.looks_since += observation->looks;
        offer(&next, &missed);
    }
    next.aliasing = updated_aliasing(next.aliasing, observation, log_odds);
    if (next.count > 0 && next.items[0].log_odds >= MAX_LOG_ODDS)
        next.route_prior = PRIOR_NEAR_A_ROUTE;
    *sequences = next;
}
