#include "core/rooms/hmm.h"

#include "core/base/limits.h"
#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

/* A frame's log-likelihood at a state is 7 (its similarity to the state) + 3 (the room's margin).
 */
#define SIMILARITY_WEIGHT 7.0f
#define MARGIN_WEIGHT 3.0f
#define LEAST_LIKELIHOOD 1e-9f /* keeps products clear of underflow */

/* Among aliases, the evidence counts only enough to break a tie. */
#define TIE_BREAKING_POWER 5e-4f
#define UNLIKE_SIMILARITY 0.35f
#define ALIKE_SIMILARITY 0.55f

/* Advancing by chance in several short steps spreads the speeds around the teacher's own. */
#define ADVANCE_STEP_SECONDS 0.1f
#define MOST_ADVANCING 0.75f
enum { MAX_ADVANCE_STEPS = 20 };

/* Neighbouring states of one room, all aliased or none. */
struct run {
    int first, count, room;
    bool aliased;
};

struct hmm_filter {
    const struct hmm *hmm;
    const struct kernels *kernels;
    struct embedding_search search;
    struct run *runs, *runs_end;
    float *beliefs, *scratch; /* for each state */
    float room_beliefs[MAX_ROOMS];
    float aliased_beliefs[MAX_ROOMS]; /* the part of them that lies on aliased states */
    float room_shares[MAX_ROOMS];     /* 1 / the room's states, or 0 if it has none */
    float leaving_rates[MAX_ROOMS];   /* the sum of a room's jump rates */
    int mapped_rooms;
    bool has_aliases;
};

struct hmm_filter *hmm_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                  struct arena *arena)
{
    struct hmm_filter *filter = arena_take(arena, 1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->hmm = hmm;
    filter->kernels = kernels;
    filter->search = embedding_search_new(&hmm->embeddings, arena);
    filter->runs_end = ARENA_ARRAY(arena, filter->runs, hmm->state_count);
    ARENA_ARRAY(arena, filter->beliefs, hmm->state_count);
    ARENA_ARRAY(arena, filter->scratch, hmm->state_count + 1);
    if (arena->failed)
        return NULL;
    int states[MAX_ROOMS] = {0};
    for (int p = 0; p < hmm->state_count; p++) {
        const bool aliased = hmm->aliased && hmm->aliased[p];
        if (!p || hmm->rooms[p] != hmm->rooms[p - 1] || aliased != filter->runs_end[-1].aliased)
            *filter->runs_end++ = (struct run){p, 0, hmm->rooms[p], aliased};
        filter->runs_end[-1].count++;
        filter->mapped_rooms += !states[hmm->rooms[p]]++;
        filter->has_aliases |= aliased;
    }
    for (int room = 0; room < hmm->room_count; room++) {
        filter->room_shares[room] = states[room] ? 1.0f / states[room] : 0;
        filter->leaving_rates[room] =
            1e-9f + vector_sum(hmm->jump_rates + room * hmm->room_count, hmm->room_count);
    }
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

/* Multiplies a run's beliefs by `kept`, and adds its share of `arriving`, which is the room's. */
static void blend(struct hmm_filter *filter, const struct run *run, float kept, float arriving)
{
    const float added = arriving * filter->room_shares[run->room];
    for (int p = run->first; p < run->first + run->count; p++)
        filter->beliefs[p] = kept * filter->beliefs[p] + added;
}

static void jump(struct hmm_filter *filter, float seconds, float kidnapping)
{
    const int rooms = filter->hmm->room_count;
    float staying[MAX_ROOMS], arriving[MAX_ROOMS] = {0};
    for (int from = 0; from < rooms; from++) {
        const float *rates = filter->hmm->jump_rates + from * rooms;
        const float rate = filter->leaving_rates[from];
        staying[from] = expf(-rate * seconds);
        const float leaving = (1 - staying[from]) * filter->room_beliefs[from] / rate;
        for (int to = 0; to < rooms; to++)
            arriving[to] += leaving * rates[to];
    }
    for (const struct run *run = filter->runs; run < filter->runs_end; run++)
        blend(filter, run, (1 - kidnapping) * staying[run->room],
              (1 - kidnapping) * arriving[run->room] + kidnapping / filter->mapped_rooms);
}

static void normalise(struct hmm_filter *filter)
{
    const int rooms = filter->hmm->room_count;
    float total = 1e-37f;
    memset(filter->room_beliefs, 0, rooms * sizeof(float));
    memset(filter->aliased_beliefs, 0, rooms * sizeof(float));
    for (const struct run *run = filter->runs; run < filter->runs_end; run++) {
        const float sum = vector_sum(filter->beliefs + run->first, run->count);
        filter->room_beliefs[run->room] += sum;
        filter->aliased_beliefs[run->room] += run->aliased ? sum : 0;
        total += sum;
    }
    for (int room = 0; room < rooms; room++) {
        filter->room_beliefs[room] /= total;
        filter->aliased_beliefs[room] /= total;
    }
    for (int p = 0; p < filter->hmm->state_count; p++)
        filter->beliefs[p] *= 1 / total;
}

void hmm_filter_predict(struct hmm_filter *filter, float seconds, float kidnapping)
{
    jump(filter, seconds, kidnapping);
    advance(filter, seconds);
    normalise(filter);
}

void hmm_filter_mix(struct hmm_filter *filter, int room, float share)
{
    for (const struct run *run = filter->runs; run < filter->runs_end; run++)
        blend(filter, run, 1 - share, run->room == room ? share : 0);
    normalise(filter);
}

/* exp(weight (similarity - 1)) for each state, as (1 + x / 256)^256, which vectorises. */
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
    for (const struct run *run = filter->runs; run < filter->runs_end; run++)
        scores[run->room] += vector_sum(filter->scratch + run->first, run->count) *
                             rooms[run->room] * filter->room_shares[run->room];
    return vector_argmax(scores, filter->hmm->room_count);
}

/* A view that is like no state leaves the filter to drift, and among aliases no later view could
 * bring it back. So there such a view counts for nothing. */
static float trust_among_aliases(const struct hmm_filter *filter)
{
    const float *similarities = filter->search.similarities;
    const float best = similarities[vector_argmax(similarities, filter->hmm->state_count)];
    const float trust =
        CLAMP((best - UNLIKE_SIMILARITY) / (ALIKE_SIMILARITY - UNLIKE_SIMILARITY), 0, 1);
    return 1 - (1 - trust) * vector_sum(filter->aliased_beliefs, filter->hmm->room_count);
}

/* A group of aliases keeps the belief that the frame gave it, but shares it out as before. */
static void restore_aliases(struct hmm_filter *filter, const float *before)
{
    const struct hmm *hmm = filter->hmm;
    const float *after = filter->aliased_beliefs;
    float shares[MAX_ROOMS], group_shares[MAX_ROOMS] = {0}, group_beliefs[MAX_ROOMS] = {0};
    for (int room = 0; room < hmm->room_count; room++) {
        shares[room] = before[room] * powf(after[room], TIE_BREAKING_POWER);
        group_shares[hmm->alias_groups[room]] += shares[room];
        group_beliefs[hmm->alias_groups[room]] += after[room];
    }
    for (const struct run *run = filter->runs; run < filter->runs_end; run++) {
        const int group = hmm->alias_groups[run->room];
        if (run->aliased && after[run->room] > 1e-30f && group_shares[group] > 0)
            blend(filter, run,
                  shares[run->room] / group_shares[group] * group_beliefs[group] / after[run->room],
                  0);
    }
    normalise(filter);
}

struct hmm_evidence hmm_filter_observe(struct hmm_filter *filter, const float *embedding,
                                       const float *margins, const bool *allowed, float weight)
{
    const struct hmm *hmm = filter->hmm;
    float rooms[MAX_ROOMS], aliased_before[MAX_ROOMS] = {0};
    embedding_search_compare(&filter->search, filter->kernels, embedding);
    const int raw = likeliest_alone(filter, margins);

    if (filter->has_aliases)
        weight *= trust_among_aliases(filter);
    find_likelihoods(filter, weight * SIMILARITY_WEIGHT, filter->scratch);
    find_room_likelihoods(margins, hmm->room_count, weight * MARGIN_WEIGHT, rooms);
    for (int room = 0; room < hmm->room_count; room++) {
        const bool is_allowed = !allowed || allowed[room];
        rooms[room] *= is_allowed;
        aliased_before[room] = filter->aliased_beliefs[room] * is_allowed;
    }
    for (const struct run *run = filter->runs; run < filter->runs_end; run++)
        for (int p = run->first; p < run->first + run->count; p++)
            filter->beliefs[p] *= filter->scratch[p] * rooms[run->room];
    normalise(filter);
    if (filter->has_aliases)
        restore_aliases(filter, aliased_before);
    return (struct hmm_evidence){
        raw, vector_dot(filter->beliefs, filter->search.similarities, hmm->state_count)};
}

const float *hmm_filter_rooms(const struct hmm_filter *filter)
{
    return filter->room_beliefs;
}

float hmm_filter_share_among_aliases(const struct hmm_filter *filter, int room)
{
    const struct hmm *hmm = filter->hmm;
    float rivals = 0;
    for (int other = 0; filter->has_aliases && other < hmm->room_count; other++)
        if (other != room && hmm->alias_groups[other] == hmm->alias_groups[room])
            rivals += filter->aliased_beliefs[other];
    return rivals > 0 ? filter->room_beliefs[room] / (filter->room_beliefs[room] + rivals) : 1;
}
