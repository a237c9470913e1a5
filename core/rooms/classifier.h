/* The linear one-against-one SVM, in one of two forms.
 *
 * Primal: a weight vector for each pair of rooms, and a frame meets them all. That grows with the
 * square of the rooms. Dual: the support vectors, which all pairs share, and each pair's
 * coefficients. One linear score a room picks a shortlist, and only its pairs are decided. */
#pragma once

#include "core/base/limits.h"
#include "core/kernels/kernels.h"

enum { SHORTLIST = 16, MAX_CLASSIFIER_WIDTH = 2048 };

/* The dual form's pair (a, b) decides by its bias + D(a, b) - D(b, a), where D(a, b) is the sum
 * over a's vectors v of coefficient(a, b, v) (v . embedding). */
struct support_vectors {
    int count;           /* 0 in the primal form */
    int32_t *starts;     /* room r has the vectors from starts[r] up to starts[r + 1] */
    int8_t *vectors;     /* one after another */
    float *coefficients; /* see support_coefficients() */
    /* The shortlist's scores: each room's mean decision. Weights are by element and then room. */
    float *room_weights, *room_biases;
};

/* Pairs are in libsvm's order: (0, 1), (0, 2) ... (1, 2) ... A decision above 0 favours the first.
 */
struct classifier {
    int room_count, width;
    float *biases;
    float *weights; /* of the primal form, by element and then pair */
    struct support_vectors support;
};

/* A bias that decides a pair whatever the frame, for a room that was not learnt. */
#define CERTAIN_DECISION 100.0f

static inline int pair_count(int room_count)
{
    return room_count * (room_count - 1) / 2;
}

/* For first < second. */
static inline int pair_index(int room_count, int first, int second)
{
    return pair_count(room_count) - pair_count(room_count - first) + second - first - 1;
}

/* One for each vector of `room`, in its pair with `rival`. */
static inline float *support_coefficients(const struct classifier *classifier, int room, int rival)
{
    const int32_t *starts = classifier->support.starts + room;
    return classifier->support.coefficients + (size_t)starts[0] * classifier->room_count +
           (size_t)rival * (starts[1] - starts[0]);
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

/* The vote, from the decisions of all pairs. */
int classifier_vote(const float *decisions, int room_count);
