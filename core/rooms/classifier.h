/* The linear one-against-one SVM, with its support vectors folded into one weight vector a pair. */
#pragma once

#include "core/base/limits.h"
#include "core/kernels/kernels.h"

/* Pairs are in libsvm's order: (0, 1), (0, 2) ... (1, 2) ... A decision above 0 favours the first.
 */
struct classifier {
    int room_count, width;
    float *weights; /* by element and then pair */
    float *biases;
};

/* A bias that decides a pair whatever the frame, for a room that was not learnt. */
#define CERTAIN_DECISION 100.0f

static inline int pair_count(int room_count)
{
    return room_count * (room_count - 1) / 2;
}

/* What the pairs say of each room, for one frame. */
struct judgement {
    int vote;                 /* the room that wins the most pairs; the first, if several do */
    float worst[MAX_ROOMS];   /* the least decision in the room's favour */
    float margins[MAX_ROOMS]; /* a soft minimum of them: -log(sum of exp(-4 d)) / 4 */
};

/* The room `left_out`, unless it is negative, loses every pair as if it had not been learnt. */
void classifier_judge(const struct classifier *classifier, const struct kernels *kernels,
                      const float *embedding, int left_out, struct judgement *judgement);

void classifier_decide(const struct classifier *classifier, const struct kernels *kernels,
                       const float *embedding, float *decisions);

/* The room that wins the most pairs; the first, if several do. */
int classifier_vote(const float *decisions, int room_count);

/* Each room's decision against its strongest rivals: a soft minimum over its pairs. */
void classifier_margins(const float *decisions, int room_count, float *margins);

/* The least decision in favour of `room`. */
float classifier_worst_decision(const float *decisions, int room_count, int room);
