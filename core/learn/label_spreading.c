/* The chance f of meeting a room's label first is harmonic: at an unlabelled node it is the
 * weighted mean of the neighbours' chances, less a little for the walk giving up. That is the
 * symmetric positive definite system ((1 + leak) D - W) f = W labels, solved by conjugate
 * gradients. */
#include "core/learn/label_spreading.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/base/parallel.h"
#include "core/base/vectors.h"
#include "core/learn/linear_algebra.h"

#define TOLERANCE 1e-8f /* of the squared residual, against the first */
enum { MAX_ITERATIONS = 300, BALANCING_ROUNDS = 10 };

struct walk {
    float leak;        /* the chance of giving up at each step */
    float least_reach; /* of meeting any label, for a node to get one */
};

/* Between sprinkled labels every node is in some room. Beyond labelled stretches, a node that is
 * far from all of them may well be in none. */
static const struct walk LONG_WALK = {1e-3f, 0.01f}, SHORT_WALK = {0.05f, 0.3f};

struct system {
    struct walk walk;
    const int *rooms;
    int node_count;
    const struct graph_edge *edges;
    size_t edge_count;
    float *diagonal;
    struct matrix chances; /* a row for each room */
};

/* Adds `sign` times the neighbours' weighted values, and clears the labelled nodes. */
static void add_neighbours(const struct system *system, const float *values, float sign, float *out)
{
    for (size_t e = 0; e < system->edge_count; e++) {
        const struct graph_edge *edge = &system->edges[e];
        out[edge->from] += sign * edge->weight * values[edge->to];
        out[edge->to] += sign * edge->weight * values[edge->from];
    }
    for (int n = 0; n < system->node_count; n++)
        if (system->rooms[n] >= 0)
            out[n] = 0;
}

static bool solve_room(void *context, size_t room, int thread, struct error *error)
{
    (void)thread;
    const struct system *system = context;
    const int count = system->node_count;
    struct arena scratch = {0};
    float *residual = arena_take(&scratch, 4 * (size_t)count, sizeof *residual);
    if (!arena_check(&scratch, error))
        return false;
    float *scaled = residual + count, *direction = scaled + count, *product = direction + count;
    float *chances = matrix_row(&system->chances, room);
    for (int n = 0; n < count; n++)
        product[n] = system->rooms[n] == (int)room;
    add_neighbours(system, product, 1, residual);
    float first = 0, previous = 1;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        for (int n = 0; n < count; n++)
            scaled[n] = residual[n] / system->diagonal[n];
        float size = vector_dot(residual, scaled, count);
        first = MAX(first, size);
        if (size <= TOLERANCE * first)
            break;
        for (int n = 0; n < count; n++) {
            direction[n] = scaled[n] + size / previous * direction[n];
            product[n] = system->diagonal[n] * direction[n];
        }
        add_neighbours(system, direction, -1, product);
        float step = size / vector_dot(direction, product, count);
        for (int n = 0; n < count; n++) {
            chances[n] += step * direction[n];
            residual[n] -= step * product[n];
        }
        previous = size;
    }
    arena_free(&scratch);
    return true;
}

/* Writes a node's weighted chances as shares of 1. False if it is labelled or out of reach. */
static bool shares_of(const struct system *system, int node, const float *gains, float *shares)
{
    const int rooms = system->chances.rows;
    float reach = 0;
    for (int room = 0; room < rooms; room++) {
        float chance = MAX(matrix_row(&system->chances, room)[node], 0);
        reach += chance;
        shares[room] = gains[room] * chance;
    }
    if (reach < system->walk.least_reach)
        return false;
    float total = vector_sum(shares, rooms);
    for (int room = 0; room < rooms; room++)
        shares[room] /= total;
    return true;
}

/* A label in a busy part of the graph would otherwise claim far more than its room. */
static void balance_rooms(const struct system *system, float *gains)
{
    const int rooms = system->chances.rows;
    float labels[MAX_ROOMS] = {0}, shares[MAX_ROOMS];
    for (int n = 0; n < system->node_count; n++)
        if (system->rooms[n] >= 0)
            labels[system->rooms[n]]++;
    for (int round = 0; round < BALANCING_ROUNDS; round++) {
        float masses[MAX_ROOMS] = {0};
        for (int n = 0; n < system->node_count; n++)
            if (shares_of(system, n, gains, shares))
                for (int room = 0; room < rooms; room++)
                    masses[room] += shares[room];
        float frames_per_label = vector_sum(masses, rooms) / vector_sum(labels, rooms);
        for (int room = 0; room < rooms; room++)
            gains[room] *= (labels[room] * frames_per_label + 1) / (masses[room] + 1);
    }
}

bool labels_spread(int *rooms, int node_count, int room_count, const struct graph_edge *edges,
                   size_t edge_count, bool sprinkled, struct error *error)
{
    struct arena scratch = {0};
    struct system system = {.walk = sprinkled ? LONG_WALK : SHORT_WALK,
                            .rooms = rooms,
                            .node_count = node_count,
                            .edges = edges,
                            .edge_count = edge_count,
                            .chances = matrix_new(room_count, node_count, &scratch)};
    ARENA_ARRAY(&scratch, system.diagonal, node_count);
    bool ok = arena_check(&scratch, error);
    for (int n = 0; ok && n < node_count; n++)
        system.diagonal[n] = 1e-6f;
    for (size_t e = 0; ok && e < edge_count; e++) {
        system.diagonal[edges[e].from] += (1 + system.walk.leak) * edges[e].weight;
        system.diagonal[edges[e].to] += (1 + system.walk.leak) * edges[e].weight;
    }
    ok = ok && parallel_for(room_count, solve_room, &system, NULL, NULL, error);
    float gains[MAX_ROOMS], shares[MAX_ROOMS];
    for (int room = 0; room < MAX_ROOMS; room++)
        gains[room] = 1;
    if (ok && sprinkled)
        balance_rooms(&system, gains);
    for (int n = 0; ok && n < node_count; n++)
        if (shares_of(&system, n, gains, shares))
            rooms[n] = vector_argmax(shares, room_count);
    arena_free(&scratch);
    return ok;
}
