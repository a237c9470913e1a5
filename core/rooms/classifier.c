#include "core/rooms/classifier.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

#define SOFT_MINIMUM_SHARPNESS 4.0f
#define DECISIVE 10.0f /* far past the margin, and small enough to exponentiate */

void classifier_decide(const struct classifier *classifier, const struct kernels *kernels,
                       const float *embedding, float *decisions)
{
    int pairs = pair_count(classifier->room_count);
    memcpy(decisions, classifier->biases, pairs * sizeof *decisions);
    kernels->add_float_rows(classifier->weights, embedding, classifier->width, pairs, decisions);
}

int classifier_vote(const float *decisions, int room_count)
{
    float votes[MAX_ROOMS] = {0};
    for (int first = 0; first < room_count; first++)
        for (int second = first + 1; second < room_count; second++)
            votes[*decisions++ > 0 ? first : second]++;
    return vector_argmax(votes, room_count);
}

void classifier_margins(const float *decisions, int room_count, float *margins)
{
    memset(margins, 0, room_count * sizeof *margins);
    for (int first = 0; first < room_count; first++)
        for (int second = first + 1; second < room_count; second++, decisions++) {
            float odds = expf(SOFT_MINIMUM_SHARPNESS * CLAMP(*decisions, -DECISIVE, DECISIVE));
            margins[first] += 1 / odds;
            margins[second] += odds;
        }
    for (int room = 0; room < room_count; room++)
        margins[room] = -logf(margins[room] + 1e-30f) / SOFT_MINIMUM_SHARPNESS;
}

float classifier_worst_decision(const float *decisions, int room_count, int room)
{
    float worst = CERTAIN_DECISION;
    for (int first = 0; first < room_count; first++)
        for (int second = first + 1; second < room_count; second++, decisions++)
            if (first == room || second == room)
                worst = MIN(worst, first == room ? *decisions : -*decisions);
    return worst;
}

void classifier_judge(const struct classifier *classifier, const struct kernels *kernels,
                      const float *embedding, int left_out, struct judgement *judgement)
{
    const int rooms = classifier->room_count;
    float decisions[MAX_ROOMS * (MAX_ROOMS - 1) / 2], *decision = decisions;
    classifier_decide(classifier, kernels, embedding, decisions);
    for (int room = 0; room < rooms; room++)
        judgement->worst[room] = CERTAIN_DECISION;
    for (int first = 0; first < rooms; first++)
        for (int second = first + 1; second < rooms; second++, decision++) {
            if (first == left_out || second == left_out)
                *decision = first == left_out ? -CERTAIN_DECISION : CERTAIN_DECISION;
            judgement->worst[first] = MIN(judgement->worst[first], *decision);
            judgement->worst[second] = MIN(judgement->worst[second], -*decision);
        }
    judgement->vote = classifier_vote(decisions, rooms);
    classifier_margins(decisions, rooms, judgement->margins);
}
