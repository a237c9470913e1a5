/* The determinant of the Hessian (as in SURF) is large at blobs and corners and small along edges,
 * where a position would slide. It costs one smoothed plane, where a corner detector needs three.
 */
#include "core/keypoints/detector.h"

#include "core/base/numbers.h"
#include "core/kernels/hessian.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    BORDER = 5,
    MIN_CURVATURE = 3 * GREY_STEPS,
    RANK_COUNT = 512,
    REGIONS_ACROSS = 5,
};

static enum keypoint_kind kind_of(struct hessian hessian)
{
    if (hessian_determinant(hessian) < 0)
        return KEYPOINT_SADDLE;
    return hessian.xx > 0 ? KEYPOINT_DARK : KEYPOINT_BRIGHT;
}

/* The top of the parabola through a peak and its two neighbours. */
static float peak_offset(const float *peak, int step)
{
    float before = *peak - peak[-step], after = *peak - peak[step];
    return 0.5f * (before - after) / (before + after);
}

/* Non-maximum suppression. Rows are taken as one long row, and what wraps around is cleared. */
static int list_peaks(struct detector *detector, const struct kernels *kernels,
                      const struct scale_level *level, float *response)
{
    const int width = level->width, rows = level->height - 2 * BORDER, count = rows * width;
    kernels->hessian_response(level->pixels + (BORDER - 1) * width, width, count + 2 * width,
                              response + (BORDER - 1) * width);
    kernels->mark_maxima(response + BORDER * width, width, count, MIN_CURVATURE * MIN_CURVATURE,
                         detector->marks);
    for (uint8_t *row = detector->marks; row < detector->marks + count; row += width) {
        memset(row, 0, BORDER);
        memset(row + width - BORDER, 0, BORDER);
    }
    memset(detector->marks + count, 0, LANES);
    return kernels->list_marked(detector->marks, ROUND_UP(count, LANES), detector->listed);
}

/* floor(16 log2(value)): the binary exponent of value^16. */
static inline int rank_of(double value)
{
    uint64_t bits;
    for (int squarings = 0; squarings < 4; squarings++)
        value *= value;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
}

static void collect(struct detector *detector, const struct kernels *kernels,
                    const struct scale_level *level, int level_index)
{
    float *response = detector->responses[level_index];
    const int count = list_peaks(detector, kernels, level, response), width = level->width;
    const float per_width = 1.0f / width, per_height = 1.0f / level->height;
    const uint16_t *restrict listed = detector->listed;
    struct candidate *restrict found = detector->found + detector->found_count;
    for (int i = 0; i < count; i++) {
        const int pixel = BORDER * width + listed[i];
        const int y = (pixel + 0.5f) * per_width, x = pixel - y * width;
        const int row = (y + 0.5f) * (per_height * REGIONS_ACROSS);
        const int column = (x + 0.5f) * (per_width * REGIONS_ACROSS);
        found[i] = (struct candidate){
            .pixel = pixel, .level = level_index, .region = row * REGIONS_ACROSS + column};
    }
    for (int i = 0; i < count; i++)
        found[i].rank = rank_of(response[found[i].pixel]);
    detector->found_count += count;
}

/* A stable counting sort. */
static void sort_by_falling_rank(const struct candidate *candidates, int count,
                                 struct candidate *restrict sorted)
{
    int end[RANK_COUNT] = {0};
    for (int i = 0; i < count; i++)
        end[candidates[i].rank]++;
    for (int rank = RANK_COUNT - 2; rank >= 0; rank--)
        end[rank] += end[rank + 1];
    for (int i = count - 1; i >= 0; i--)
        sorted[--end[candidates[i].rank]] = candidates[i];
}

/* The n-th best peak of a region counts as if its response were divided by n^1.25, so that one
 * busy poster cannot take every keypoint. No region can use more than MAX_KEYPOINTS. Returns how
 * many candidates still have a chance. */
static int demote_crowded(struct detector *detector)
{
    int seen[REGIONS_ACROSS * REGIONS_ACROSS] = {0}, at_rank[RANK_COUNT] = {0};
    struct candidate *sorted = detector->sorted;
    if (!detector->demotions[MAX_KEYPOINTS])
        for (int n = 0; n <= MAX_KEYPOINTS; n++)
            detector->demotions[n] = 16 * 1.25f * log2f(n + 1);
    /* `from_bar` of those kept have at least rank `bar`, which rises while enough do. */
    int kept = 0, bar = 0, from_bar = 0;
    for (int i = 0; i < detector->found_count && sorted[i].rank >= bar; i++) {
        struct candidate candidate = sorted[i];
        const int better = seen[candidate.region];
        const int rank = MAX(candidate.rank - detector->demotions[better], 0);
        if (rank < bar || better == MAX_KEYPOINTS)
            continue;
        seen[candidate.region]++;
        candidate.rank = rank;
        sorted[kept++] = candidate;
        at_rank[rank]++;
        for (from_bar++; from_bar - at_rank[bar] >= MAX_KEYPOINTS; bar++)
            from_bar -= at_rank[bar];
    }
    return kept;
}

static struct peak locate(const float *responses, const struct scale_level *level,
                          struct candidate candidate)
{
    const int width = level->width, x = candidate.pixel % width, y = candidate.pixel / width;
    const float *response = responses + candidate.pixel, scale = (float)VIEW_WIDTH / width;
    return (struct peak){.x = (x + 0.5f + peak_offset(response, 1)) * scale,
                         .y = (y + 0.5f + peak_offset(response, width)) * scale,
                         .level = candidate.level,
                         .kind = kind_of(hessian_at(level->pixels + candidate.pixel, width))};
}

void detector_find(struct detector *detector, const struct kernels *kernels,
                   const struct scale_level levels[LEVEL_COUNT])
{
    detector->found_count = 0;
    for (int i = 0; i < LEVEL_COUNT; i++)
        collect(detector, kernels, &levels[i], i);
    sort_by_falling_rank(detector->found, detector->found_count, detector->sorted);
    const int count = demote_crowded(detector);
    sort_by_falling_rank(detector->sorted, count, detector->found);
    detector->count = MIN(count, MAX_KEYPOINTS);
    for (int i = 0; i < detector->count; i++) {
        const struct candidate best = detector->found[i];
        detector->peaks[i] = locate(detector->responses[best.level], &levels[best.level], best);
    }
}
