#include "core/track/place_filter.h"

#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/pipeline/row_sum.h"

#include <math.h>
#include <string.h>

/* A frame's log-likelihood at a place is the sum of its similarity to the place and the room's
 * margin, weighted by these. */
#define SIMILARITY_WEIGHT 7.0f
#define MARGIN_WEIGHT 3.0f
#define LEAST_LIKELIHOOD 1e-9f /* keeps products clear of underflow */

/* Advancing by chance in several short steps spreads the speeds around the teacher's own. */
#define ADVANCE_STEP_SECONDS 0.1f
#define MOST_ADVANCING 0.75f
enum { MAX_ADVANCE_STEPS = 20 };

/* Neighbouring places of one room. */
struct run {
    int first, count, room;
};

struct place_filter {
    const struct place_map *map;
    const struct kernels *kernels;
    struct row_sum sum;
    struct run *runs;
    int run_count;
    float *beliefs, *similarities, *scratch; /* for each place */
    float room_beliefs[MAX_ROOMS];
    float room_shares[MAX_ROOMS]; /* 1 / the room's places, or 0 if it has none */
    int mapped_rooms;
};

struct place_filter *place_filter_new(const struct place_map *map, const struct kernels *kernels,
                                      struct arena *arena)
{
    const size_t stride = place_map_stride(map);
    struct place_filter *filter = arena_take(arena, 1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->map = map;
    filter->kernels = kernels;
    filter->sum = row_sum_new(map->width, stride, arena);
    ARENA_ARRAY(arena, filter->runs, map->place_count);
    ARENA_ARRAY(arena, filter->beliefs, stride);
    ARENA_ARRAY(arena, filter->similarities, stride);
    ARENA_ARRAY(arena, filter->scratch, stride + 1);
    if (arena->failed)
        return NULL;
    for (int element = 0; element < map->width; element++)
        filter->sum.rows[element] = map->views + element * stride;
    int places[MAX_ROOMS] = {0};
    for (int p = 0; p < map->place_count; p++) {
        if (!p || map->rooms[p] != map->rooms[p - 1])
            filter->runs[filter->run_count++] = (struct run){p, 0, map->rooms[p]};
        filter->runs[filter->run_count - 1].count++;
        filter->mapped_rooms += !places[map->rooms[p]]++;
    }
    for (int room = 0; room < map->room_count; room++)
        filter->room_shares[room] = places[room] ? 1.0f / places[room] : 0;
    return filter;
}

static void advance(struct place_filter *filter, float seconds)
{
    const int count = filter->map->place_count;
    const int steps = (int)CLAMP(roundf(seconds / ADVANCE_STEP_SECONDS), 1, MAX_ADVANCE_STEPS);
    const float step_seconds = seconds / steps, *restrict rates = filter->map->advance_rates;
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

static void jump(struct place_filter *filter, float seconds, float carried)
{
    const int rooms = filter->map->room_count;
    float staying[MAX_ROOMS], arriving[MAX_ROOMS] = {0};
    for (int from = 0; from < rooms; from++) {
        const float *rates = filter->map->jump_rates + from * rooms;
        float rate = 1e-9f;
        for (int to = 0; to < rooms; to++)
            rate += rates[to];
        staying[from] = expf(-rate * seconds);
        float leaving = (1 - staying[from]) * filter->room_beliefs[from] / rate;
        for (int to = 0; to < rooms; to++)
            arriving[to] += leaving * rates[to];
    }
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++) {
        float kept = (1 - carried) * staying[run->room];
        float added = ((1 - carried) * arriving[run->room] + carried / filter->mapped_rooms) *
                      filter->room_shares[run->room];
        for (int p = run->first; p < run->first + run->count; p++)
            filter->beliefs[p] = kept * filter->beliefs[p] + added;
    }
}

static void normalise(struct place_filter *filter)
{
    float total = 1e-37f;
    memset(filter->room_beliefs, 0, filter->map->room_count * sizeof(float));
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++) {
        float sum = vector_sum(filter->beliefs + run->first, run->count);
        filter->room_beliefs[run->room] += sum;
        total += sum;
    }
    for (int room = 0; room < filter->map->room_count; room++)
        filter->room_beliefs[room] /= total;
    for (int p = 0; p < filter->map->place_count; p++)
        filter->beliefs[p] *= 1 / total;
}

void place_filter_predict(struct place_filter *filter, float seconds, float carried)
{
    jump(filter, seconds, carried);
    advance(filter, seconds);
    normalise(filter);
}

/* About exp(weight * (similarity - 1)) for each place, in a form that vectorises. */
static void find_likelihoods(const struct place_filter *filter, float weight,
                             float *restrict likelihoods)
{
    const float *restrict similarities = filter->similarities;
    for (int p = 0; p < filter->map->place_count; p++) {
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

static int likeliest_alone(struct place_filter *filter, const float *margins)
{
    float scores[MAX_ROOMS] = {0}, rooms[MAX_ROOMS];
    find_likelihoods(filter, SIMILARITY_WEIGHT, filter->scratch);
    find_room_likelihoods(margins, filter->map->room_count, MARGIN_WEIGHT, rooms);
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++)
        scores[run->room] += vector_sum(filter->scratch + run->first, run->count) *
                             rooms[run->room] * filter->room_shares[run->room];
    return vector_argmax(scores, filter->map->room_count);
}

struct place_evidence place_filter_observe(struct place_filter *filter, const float *embedding,
                                           const float *margins, float weight)
{
    const struct place_map *map = filter->map;
    float *restrict similarities = filter->similarities, rooms[MAX_ROOMS];
    memcpy(filter->sum.weights, embedding, map->width * sizeof *embedding);
    row_sum_compute(&filter->sum, filter->kernels, map->width, similarities);
    for (int p = 0; p < map->place_count; p++) {
        float similarity = similarities[p] * map->view_scales[p];
        similarities[p] = CLAMP(similarity, -1.0f, 1.0f);
    }
    int raw = likeliest_alone(filter, margins);

    find_likelihoods(filter, weight * SIMILARITY_WEIGHT, filter->scratch);
    find_room_likelihoods(margins, map->room_count, weight * MARGIN_WEIGHT, rooms);
    for (const struct run *run = filter->runs; run < filter->runs + filter->run_count; run++)
        for (int p = run->first; p < run->first + run->count; p++)
            filter->beliefs[p] *= filter->scratch[p] * rooms[run->room];
    normalise(filter);
    return (struct place_evidence){raw,
                                   vector_dot(filter->beliefs, similarities, map->place_count)};
}

const float *place_filter_rooms(const struct place_filter *filter)
{
    return filter->room_beliefs;
}
