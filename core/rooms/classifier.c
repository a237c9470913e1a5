#include "core/rooms/classifier.h"

#include "core/base/numbers.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

#define SOFT_MINIMUM_SHARPNESS 4.0f
#define DECISIVE 10.0f /* far past the margin, and small enough to exponentiate */

enum { CHUNK = 256 };

int classifier_vote(const float *decisions, int room_count)
{
    float votes[MAX_ROOMS] = {0};
    for (int first = 0; first < room_count; first++)
        for (int second = first + 1; second < room_count; second++)
            votes[*decisions++ > 0 ? first : second]++;
    return vector_argmax(votes, room_count);
}

/* Judges the `count` rooms, in rising order, by the decisions of the pairs among them. */
static void judge_among(const int *rooms, int count, float *decisions, int left_out,
                        struct judgement *judgement)
{
    float *worst = judgement->worst, *margins = judgement->margins, *decision = decisions;
    for (int i = 0; i < count; i++) {
        worst[rooms[i]] = CERTAIN_DECISION;
        margins[rooms[i]] = 0;
    }
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++, decision++) {
            const int first = rooms[i], second = rooms[j];
            if (first == left_out || second == left_out)
                *decision = first == left_out ? -CERTAIN_DECISION : CERTAIN_DECISION;
            worst[first] = MIN(worst[first], *decision);
            worst[second] = MIN(worst[second], -*decision);
            float odds = expf(SOFT_MINIMUM_SHARPNESS * CLAMP(*decision, -DECISIVE, DECISIVE));
            margins[first] += 1 / odds;
            margins[second] += odds;
        }
    for (int i = 0; i < count; i++)
        margins[rooms[i]] = -logf(margins[rooms[i]] + 1e-30f) / SOFT_MINIMUM_SHARPNESS;
    judgement->vote = count ? rooms[classifier_vote(decisions, count)] : 0;
}

static void judge_primal(const struct classifier *classifier, const struct kernels *kernels,
                         const float *embedding, int left_out, struct judgement *judgement)
{
    const int pairs = pair_count(classifier->room_count);
    float decisions[MAX_ROOMS * (MAX_ROOMS - 1) / 2];
    int rooms[MAX_ROOMS];
    for (int room = 0; room < classifier->room_count; room++)
        rooms[room] = room;
    memcpy(decisions, classifier->biases, pairs * sizeof *decisions);
    kernels->add_float_rows(classifier->weights, embedding, classifier->width, pairs, decisions);
    judge_among(rooms, classifier->room_count, decisions, left_out, judgement);
}

/* Lists the SHORTLIST rooms with the highest scores in rising order, and returns the lowest. */
static float shortlist(const float *scores, int room_count, int *rooms)
{
    int best[SHORTLIST + 1] = {0};
    bool listed[MAX_ROOMS] = {0};
    for (int room = 0; room < room_count; room++) {
        int at = MIN(room, SHORTLIST);
        for (; at > 0 && scores[best[at - 1]] < scores[room]; at--)
            best[at] = best[at - 1];
        best[at] = room;
    }
    for (int i = 0; i < SHORTLIST; i++)
        listed[best[i]] = true;
    for (int room = 0; room < room_count; room++)
        if (listed[room])
            *rooms++ = room;
    return scores[best[SHORTLIST - 1]];
}

/* An embedding scaled to the length INT16_MAX, so that its product with 8-bit vectors fits 32 bits.
 */
struct query {
    int16_t elements[MAX_CLASSIFIER_WIDTH];
    float unit;
};

/* sums[j] = D(room, rivals[j]), for the shortlist of rivals. */
static void weigh_support(const struct classifier *classifier, const struct query *query, int room,
                          const int *rivals, float *sums)
{
    const int32_t *starts = classifier->support.starts + room;
    const int width = classifier->width, count = starts[1] - starts[0];
    const int8_t *vector = classifier->support.vectors + (size_t)starts[0] * width;
    for (int first = 0; first < count; first += CHUNK) {
        const int size = MIN(CHUNK, count - first);
        float products[CHUNK];
        for (int v = 0; v < size; v++, vector += width) {
            int32_t product = 0;
            for (int i = 0; i < width; i++)
                product += query->elements[i] * (int16_t)vector[i];
            products[v] = product * query->unit;
        }
        for (int j = 0; j < SHORTLIST; j++)
            sums[j] += vector_dot(support_coefficients(classifier, room, rivals[j]) + first,
                                  products, size);
    }
}

static void decide_dual(const struct classifier *classifier, const float *embedding,
                        const int *rooms, float *decisions)
{
    struct query query;
    float sums[SHORTLIST][SHORTLIST] = {0};
    query.unit =
        (sqrtf(vector_dot(embedding, embedding, classifier->width)) + 1e-18f) / (INT16_MAX - 1);
    for (int i = 0; i < classifier->width; i++)
        query.elements[i] = embedding[i] / query.unit;
    for (int i = 0; i < SHORTLIST; i++)
        weigh_support(classifier, &query, rooms[i], rooms, sums[i]);
    for (int i = 0; i < SHORTLIST; i++)
        for (int j = i + 1; j < SHORTLIST; j++)
            *decisions++ =
                classifier->biases[pair_index(classifier->room_count, rooms[i], rooms[j])] +
                sums[i][j] - sums[j][i];
}

/* A room off the shortlist is as far below the weakest on it as its score is below the lowest. */
static void judge_dual(const struct classifier *classifier, const struct kernels *kernels,
                       const float *embedding, int left_out, struct judgement *judgement)
{
    const int room_count = classifier->room_count;
    float scores[MAX_ROOMS], decisions[SHORTLIST * (SHORTLIST - 1) / 2];
    int rooms[SHORTLIST];
    memcpy(scores, classifier->support.room_biases, room_count * sizeof *scores);
    kernels->add_float_rows(classifier->support.room_weights, embedding, classifier->width,
                            room_count, scores);
    if (left_out >= 0)
        scores[left_out] = -CERTAIN_DECISION;
    const float lowest = shortlist(scores, room_count, rooms);
    decide_dual(classifier, embedding, rooms, decisions);
    judge_among(rooms, SHORTLIST, decisions, left_out, judgement);

    float margin = INFINITY, worst = INFINITY;
    for (int i = 0; i < SHORTLIST; i++) {
        margin = MIN(margin, judgement->margins[rooms[i]]);
        worst = MIN(worst, judgement->worst[rooms[i]]);
    }
    for (int room = 0, next = 0; room < room_count; room++)
        if (next < SHORTLIST && rooms[next] == room) {
            next++;
        } else {
            judgement->margins[room] = MAX(margin + scores[room] - lowest, -DECISIVE);
            judgement->worst[room] = worst + scores[room] - lowest;
        }
}

void classifier_judge(const struct classifier *classifier, const struct kernels *kernels,
                      const float *embedding, int left_out, struct judgement *judgement)
{
    if (classifier->support.count)
        judge_dual(classifier, kernels, embedding, left_out, judgement);
    else
        judge_primal(classifier, kernels, embedding, left_out, judgement);
}
