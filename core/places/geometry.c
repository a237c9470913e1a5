/* Two tests in a row. A true pair moves much as its neighbours do, whatever the depth; that removes
 * nearly all false ones. Then RANSAC fits a shift, zoom and roll with room for parallax. An
 * epipolar model would accept views from any distance, and a hint is meant to be near. */
#include "core/places/geometry.h"

#include "core/base/numbers.h"
#include "core/base/random.h"

#include <math.h>

enum { MIN_PAIRS = 4, MIN_NEIGHBOURS = 3, TRIALS = 32 };

/* Pixels. Nearer neighbours are the same spot at another scale, and prove nothing. */
#define MIN_NEIGHBOUR_DISTANCE 4.0f
#define MAX_NEIGHBOUR_DISTANCE 70.0f
/* Neighbours may move differently by this many pixels, and this share of their distance. */
#define NEIGHBOUR_SLACK 5.0f
#define NEIGHBOUR_STRAIN 0.3f
/* A robot drives on the level, so parallax is mostly horizontal. */
#define TOLERANCE_ACROSS 28.0f
#define TOLERANCE_DOWN 14.0f
#define MAX_STRETCH 0.6f
#define MAX_TWIST 0.4f

/* (dx, dy) = (stretch x - twist y, twist x + stretch y) + (across, down) */
struct similarity {
    float stretch, twist, across, down;
};

static inline float squared_length(float x, float y)
{
    return x * x + y * y;
}

int cell_at(float x, float y)
{
    int column = CLAMP((int)x + VIEW_WIDTH / 2, 0, VIEW_WIDTH - 1) / CELL_PIXELS;
    int row = CLAMP((int)y + VIEW_HEIGHT / 2, 0, VIEW_HEIGHT - 1) / CELL_PIXELS;
    return row * CELLS_ACROSS + column;
}

static void drop_lone_pairs(struct pairs *pairs)
{
    int neighbours[MAX_SPOTS] = {0};
    bool supported[MAX_SPOTS];
    for (int i = 0; i < pairs->count; i++) {
        int own = neighbours[i];
        for (int j = i + 1; j < pairs->count; j++) {
            float apart = squared_length(pairs->x[i] - pairs->x[j], pairs->y[i] - pairs->y[j]);
            float unlike = squared_length(pairs->dx[i] - pairs->dx[j], pairs->dy[i] - pairs->dy[j]);
            int agree = (apart > MIN_NEIGHBOUR_DISTANCE * MIN_NEIGHBOUR_DISTANCE) &
                        (apart < MAX_NEIGHBOUR_DISTANCE * MAX_NEIGHBOUR_DISTANCE) &
                        (unlike < NEIGHBOUR_SLACK * NEIGHBOUR_SLACK +
                                      NEIGHBOUR_STRAIN * NEIGHBOUR_STRAIN * apart);
            own += agree;
            neighbours[j] += agree;
        }
        supported[i] = own >= MIN_NEIGHBOURS;
    }
    pairs_keep(pairs, supported);
}

/* Least squares over the chosen pairs. False if they span too little or need too wild a motion. */
static bool fit(const struct pairs *pairs, const int *chosen, int count, struct similarity *model)
{
    float x = 0, y = 0, dx = 0, dy = 0, spread = 0, along = 0, around = 0;
    for (const int *i = chosen; i < chosen + count; i++) {
        x += pairs->x[*i] / count;
        y += pairs->y[*i] / count;
        dx += pairs->dx[*i] / count;
        dy += pairs->dy[*i] / count;
    }
    for (const int *i = chosen; i < chosen + count; i++) {
        float u = pairs->x[*i] - x, v = pairs->y[*i] - y;
        spread += squared_length(u, v);
        along += u * pairs->dx[*i] + v * pairs->dy[*i];
        around += u * pairs->dy[*i] - v * pairs->dx[*i];
    }
    if (spread < 50 || fabsf(along) > MAX_STRETCH * spread || fabsf(around) > MAX_TWIST * spread)
        return false;
    float stretch = along / spread, twist = around / spread;
    *model = (struct similarity){stretch, twist, dx - stretch * x + twist * y,
                                 dy - twist * x - stretch * y};
    return true;
}

static inline float error_across(const struct pairs *pairs, int i, struct similarity model)
{
    return model.stretch * pairs->x[i] - model.twist * pairs->y[i] + model.across - pairs->dx[i];
}

static inline float error_down(const struct pairs *pairs, int i, struct similarity model)
{
    return model.twist * pairs->x[i] + model.stretch * pairs->y[i] + model.down - pairs->dy[i];
}

/* From 256 for a perfect fit down to 0 for an outlier. Whole numbers add up in any order. */
static inline int merit(const struct pairs *pairs, int i, struct similarity model)
{
    int misfit = squared_length(error_across(pairs, i, model) * (16 / TOLERANCE_ACROSS),
                                error_down(pairs, i, model) * (16 / TOLERANCE_DOWN));
    return MAX(256 - misfit, 0);
}

static bool search(const struct pairs *pairs, struct similarity *best)
{
    struct random random = random_seeded(1, 0);
    int best_total = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int chosen[2], total = 0;
        struct similarity model;
        chosen[0] = random_below(&random, pairs->count);
        chosen[1] = random_below(&random, pairs->count);
        if (!fit(pairs, chosen, 2, &model))
            continue;
        for (int i = 0; i < pairs->count; i++)
            total += merit(pairs, i, model);
        if (total > best_total) {
            best_total = total;
            *best = model;
        }
    }
    return best_total > 0;
}

static struct geometry summarise(const struct pairs *inliers, struct similarity model)
{
    struct geometry geometry = {
        .inliers = inliers->count,
        .shift = model.across,
        .zoom = model.stretch,
    };
    bool occupied[CELL_COUNT] = {0};
    for (int i = 0; i < inliers->count; i++) {
        int cell = cell_at(inliers->x[i], inliers->y[i]);
        geometry.cells += !occupied[cell];
        occupied[cell] = true;
        geometry.flow += sqrtf(squared_length(inliers->dx[i], inliers->dy[i]));
    }
    geometry.flow /= inliers->count;
    return geometry;
}

static bool keep_inliers(struct pairs *pairs, struct similarity *model)
{
    int chosen[MAX_SPOTS], count = 0;
    bool fits[MAX_SPOTS];
    for (int i = 0; i < pairs->count; i++) {
        if (merit(pairs, i, *model) > 0)
            chosen[count++] = i;
    }
    if (!fit(pairs, chosen, count, model))
        return false;
    for (int i = 0; i < pairs->count; i++)
        fits[i] = merit(pairs, i, *model) > 0;
    pairs_keep(pairs, fits);
    return pairs->count >= MIN_PAIRS;
}

struct geometry geometry_fit(struct pairs *pairs)
{
    struct similarity model = {0};
    drop_lone_pairs(pairs);
    if (pairs->count >= MIN_PAIRS && search(pairs, &model) && keep_inliers(pairs, &model))
        return summarise(pairs, model);
    pairs->count = 0;
    return (struct geometry){0};
}
