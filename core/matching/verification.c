/* Two tests in a row. A true match moves much as its neighbours do, whatever the depth (as in
 * grid-based motion statistics); that removes nearly all false ones. Then MSAC fits a similarity
 * transform, with room for parallax. An epipolar model would accept views from any distance, and a
 * hint is meant to be near. */
#include "core/matching/verification.h"

#include "core/base/numbers.h"
#include "core/base/random.h"

#include <math.h>

enum { MIN_MATCHES = 4, MIN_NEIGHBOURS = 3, TRIALS = 32 };

/* Pixels. Nearer neighbours are the same keypoint at another scale, and prove nothing. */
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

static void drop_lone_matches(struct matches *matches)
{
    int neighbours[MAX_KEYPOINTS] = {0};
    bool supported[MAX_KEYPOINTS];
    for (int i = 0; i < matches->count; i++) {
        int own = neighbours[i];
        for (int j = i + 1; j < matches->count; j++) {
            float apart =
                squared_length(matches->x[i] - matches->x[j], matches->y[i] - matches->y[j]);
            float unlike =
                squared_length(matches->dx[i] - matches->dx[j], matches->dy[i] - matches->dy[j]);
            int agree = (apart > MIN_NEIGHBOUR_DISTANCE * MIN_NEIGHBOUR_DISTANCE) &
                        (apart < MAX_NEIGHBOUR_DISTANCE * MAX_NEIGHBOUR_DISTANCE) &
                        (unlike < NEIGHBOUR_SLACK * NEIGHBOUR_SLACK +
                                      NEIGHBOUR_STRAIN * NEIGHBOUR_STRAIN * apart);
            own += agree;
            neighbours[j] += agree;
        }
        supported[i] = own >= MIN_NEIGHBOURS;
    }
    matches_keep(matches, supported);
}

/* Least squares over the chosen matches. False if they span too little or need too wild a motion.
 */
static bool fit(const struct matches *matches, const int *chosen, int count,
                struct similarity *model)
{
    float x = 0, y = 0, dx = 0, dy = 0, spread = 0, along = 0, around = 0;
    for (const int *i = chosen; i < chosen + count; i++) {
        x += matches->x[*i] / count;
        y += matches->y[*i] / count;
        dx += matches->dx[*i] / count;
        dy += matches->dy[*i] / count;
    }
    for (const int *i = chosen; i < chosen + count; i++) {
        float u = matches->x[*i] - x, v = matches->y[*i] - y;
        spread += squared_length(u, v);
        along += u * matches->dx[*i] + v * matches->dy[*i];
        around += u * matches->dy[*i] - v * matches->dx[*i];
    }
    if (spread < 50 || fabsf(along) > MAX_STRETCH * spread || fabsf(around) > MAX_TWIST * spread)
        return false;
    float stretch = along / spread, twist = around / spread;
    *model = (struct similarity){stretch, twist, dx - stretch * x + twist * y,
                                 dy - twist * x - stretch * y};
    return true;
}

static inline float error_across(const struct matches *matches, int i, struct similarity model)
{
    return model.stretch * matches->x[i] - model.twist * matches->y[i] + model.across -
           matches->dx[i];
}

static inline float error_down(const struct matches *matches, int i, struct similarity model)
{
    return model.twist * matches->x[i] + model.stretch * matches->y[i] + model.down -
           matches->dy[i];
}

/* From 256 for a perfect fit down to 0 for an outlier. Whole numbers add up in any order. */
static inline int merit(const struct matches *matches, int i, struct similarity model)
{
    int misfit = squared_length(error_across(matches, i, model) * (16 / TOLERANCE_ACROSS),
                                error_down(matches, i, model) * (16 / TOLERANCE_DOWN));
    return MAX(256 - misfit, 0);
}

static bool search(const struct matches *matches, struct similarity *best)
{
    struct random random = random_seeded(1, 0);
    int best_total = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int chosen[2], total = 0;
        struct similarity model;
        chosen[0] = random_below(&random, matches->count);
        chosen[1] = random_below(&random, matches->count);
        if (!fit(matches, chosen, 2, &model))
            continue;
        for (int i = 0; i < matches->count; i++)
            total += merit(matches, i, model);
        if (total > best_total) {
            best_total = total;
            *best = model;
        }
    }
    return best_total > 0;
}

static struct verification summarise(const struct matches *inliers, struct similarity model)
{
    struct verification verification = {
        .inliers = inliers->count,
        .shift = model.across,
        .drop = model.down,
        .roll = model.twist,
        .zoom = model.stretch,
    };
    for (int i = 0; i < inliers->count; i++)
        verification.flow += sqrtf(squared_length(inliers->dx[i], inliers->dy[i]));
    verification.flow /= inliers->count;
    return verification;
}

static bool keep_inliers(struct matches *matches, struct similarity *model)
{
    int chosen[MAX_KEYPOINTS], count = 0;
    bool fits[MAX_KEYPOINTS];
    for (int i = 0; i < matches->count; i++) {
        if (merit(matches, i, *model) > 0)
            chosen[count++] = i;
    }
    if (!fit(matches, chosen, count, model))
        return false;
    for (int i = 0; i < matches->count; i++)
        fits[i] = merit(matches, i, *model) > 0;
    matches_keep(matches, fits);
    return matches->count >= MIN_MATCHES;
}

struct verification matches_verify(struct matches *matches)
{
    struct similarity model = {0};
    drop_lone_matches(matches);
    if (matches->count >= MIN_MATCHES && search(matches, &model) && keep_inliers(matches, &model))
        return summarise(matches, model);
    matches->count = 0;
    return (struct verification){0};
}
