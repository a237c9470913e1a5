#include "core/rooms/hmm.h"

#include "core/base/limits.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

/* A frame's log-likelihood at a state is the sum of its similarity to the state and the room's
 * margin, weighted by these. */
#define SIMILARITY_WEIGHT 7.0f
#define MARGIN_WEIGHT 3.0f
#define LEAST_LIKELIHOOD 1e-9f /* keeps products clear of underflow */

/* Advancing by chance in several short steps spreads the speeds around the teacher's own. */
#define ADVANCE_STEP_SECONDS 0.1f
#define MOST_ADVANCING 0.75f
enum { MAX_ADVANCE_STEPS = 20 };

/* Neighbouring states of one room. */
struct run {
    int first, count, room;
};

struct hmm_filter {
    const struct hmm *hmm;
    const struct kernels *kernels;
    struct embedding_search search;
    struct run *runs;
    int run_count;
    float *beliefs, *scratch; /* for each state */
    float room_beliefs[MAX_ROOMS];
    float room_shares[MAX_ROOMS]; /* 1 / the room's states, or 0 if it has none */
    int mapped_rooms;
};

struct hmm_filter *hmm_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                  struct arena *arena)
{
    const size_t stride = hmm->state_count;
    struct hmm_filter *filter = arena_take(arena, 1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->hmm = hmm;
    filter->kernels = kernels;
    filter->search = embedding_search_new(&hmm->embeddings, arena);
    ARENA_ARRAY(arena, filter->runs, hmm->state_count);
    ARENA_ARRAY(arena, filter->beliefs, stride);
    ARENA_ARRAY(arena, filter->scratch, stride + 1);
    if (arena->failed)
        return NULL;
    int states[MAX_ROOMS] = {0};
    for (int p = 0; p < hmm->state_count; p++) {
        if (!p || hmm->rooms[p] != hmm->rooms[p - 1])
            filter->runs[filter->run_count++] = (struct run){p, 0, hmm->rooms[p]};
        filter->runs[filter->run_count - 1].count++;
        filter->mapped_rooms += !states[hmm->rooms[p]]++;
    }
    for (int room = 0; room < hmm->room_count; room++)
        filter->room_shares[room] = states[room] ? 1.0f / states[room] : 0;
    return filter;
}

static void advance(struct hmm_filter *filter, float seconds)
{
    const int count = filter->hmm->state_count;
    const int steps = (int)CLAMP(roundf(seconds / ADVANCE_STEP_SECONDS), 1, MAX_ADVANCE_STEPS);
    const float step_seconds = seconds / steps, *restrict rates = filter->hmm->advance_rates;
    float *restrict beliefs = filter->beliefs, *restrict arriving = filter->scratch;
    arriving[0] = 0;
    for (int step = 0; step < steps; step++) {
        for (int p = 0; p < count; p++) {
            float share = rates[p] * step_seconds;
            arriving[p + 1] = beliefs[p] * MIN(share, MOST_ADVANCING);
        }
        for (int p = 0; p < count; p++)
            beliefs[p] += arriving[p] - arriving[p + 1];
    }
}

static void jump(struct hmm_filter *filter, float seconds, float kidnapped)
{
    const int rooms = filter->hmm->room_count;
    float staying[MAX_ROOMS], arriving[MAX_ROOMS] = {0};
    for (int from = 0; from < rooms; from++) {
        const float *rates = filter->hmm->jump_rates + from * rooms;
        float rate = 1e-9f;
        for (int to = 0; to < rooms; to++)
            rate += rates[to];
        staying[from] = expf(-rate * seconds);
        float leaving = (1 - staying[from]) * filter->room_beliefs[from] / rate;
        for (int to = 0; to < rooms; to++)
            arriving[to] += leaving * rates[to];
    }
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++) {
        float kept = (1 - kidnapped) * staying[run->room];
        float added = ((1 - kidnapped) * arriving[run->room] + kidnapped / filter->mapped_rooms) *
                      filter->room_shares[run->room];
        for (int p = run->first; p < run->first + run->count; p++)
            filter->beliefs[p] = kept * filter->beliefs[p] + added;
    }
}

static void normalise(struct hmm_filter *filter)
{
    float total = 1e-37f;
    memset(filter->room_beliefs, 0, filter->hmm->room_count * sizeof(float));
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++) {
        float sum = vector_sum(filter->beliefs + run->first, run->count);
        filter->room_beliefs[run->room] += sum;
        total += sum;
    }
    for (int room = 0; room < filter->hmm->room_count; room++)
        filter->room_beliefs[room] /= total;
    for (int p = 0; p < filter->hmm->state_count; p++)
        filter->beliefs[p] *= 1 / total;
}

void hmm_filter_predict(struct hmm_filter *filter, float seconds, float kidnapped)
{
    jump(filter, seconds, kidnapped);
    advance(filter, seconds);
    normalise(filter);
}

/* About exp(weight * (similarity - 1)) for each state, in a form that vectorises. */
static void find_likelihoods(const struct hmm_filter *filter, float weight,
                             float *restrict likelihoods)
{
    const float *restrict similarities = filter->search.similarities;
    for (int p = 0; p < filter->hmm->state_count; p++) {
        float value = 1 + weight / 256 * (similarities[p] - 1);
        for (int squarings = 0; squarings < 8; squarings++)
            value *= value;
        likelihoods[p] = value;
    }
}

static void find_room_likelihoods(const float *margins, int count, float weight, float *likelihoods)
{
    float top = margins[vector_argmax(margins, count)];
    for (int room = 0; room < count; room++)
        likelihoods[room] = expf(weight * (margins[room] - top)) + LEAST_LIKELIHOOD;
}

static int likeliest_alone(struct hmm_filter *filter, const float *margins)
{
    float scores[MAX_ROOMS] = {0}, rooms[MAX_ROOMS];
    find_likelihoods(filter, SIMILARITY_WEIGHT, filter->scratch);
    find_room_likelihoods(margins, filter->hmm->room_count, MARGIN_WEIGHT, rooms);
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++)
        scores[run->room] += vector_sum(filter->scratch + run->first, run->count) *
                             rooms[run->room] * filter->room_shares[run->room];
    return vector_argmax(scores, filter->hmm->room_count);
}

struct hmm_evidence hmm_filter_observe(struct hmm_filter *filter, const float *embedding,
                                       const float *margins, float weight)
{
    const struct hmm *hmm = filter->hmm;
    float *restrict similarities = filter->search.similarities, rooms[MAX_ROOMS];
    embedding_search_compare(&filter->search, filter->kernels, embedding);
    int raw = likeliest_alone(filter, margins);

    find_likelihoods(filter, weight * SIMILARITY_WEIGHT, filter->scratch);
    find_room_likelihoods(margins, hmm->room_count, weight * MARGIN_WEIGHT, rooms);
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++)
        for (int p = run->first; p < run->first + run->count; p++)
            filter->beliefs[p] *= filter->scratch[p] * rooms[run->room];
    normalise(filter);
    return (struct hmm_evidence){raw, vector_dot(filter->beliefs, similarities, hmm->state_count)};
}

const float *hmm_filter_rooms(const struct hmm_filter *filter)
{
    return filter->room_beliefs;
}
