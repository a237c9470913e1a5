/* The Hessian's determinant is large at blobs and corners and small along edges, where a position
 * would slide. It costs one smoothed plane, where a corner detector needs three. */
#include "core/keypoints/detector.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BORDER = 5,
    MIN_CURVATURE = 3 * GREY_STEPS,
    RANKS_PER_OCTAVE = 16,
    RANK_COUNT = 32 * RANKS_PER_OCTAVE,
    REGIONS_ACROSS = 5,
};

/* The n-th best peak of a region counts as if its response were divided by n to this power, so
 * that one busy poster cannot take every keypoint. */
#define CROWDING_POWER 1.25f

struct hessian {
    int16_t xx, yy, xy;
};

static inline struct hessian hessian_at(const int16_t *pixel, int width)
{
    return (struct hessian){
        .xx = pixel[-2] + pixel[2] - 2 * pixel[0],
        .yy = pixel[-2 * width] + pixel[2 * width] - 2 * pixel[0],
        .xy = pixel[-width - 1] + pixel[width + 1] - pixel[-width + 1] - pixel[width - 1],
    };
}

static inline int determinant(struct hessian hessian)
{
    return hessian.xx * hessian.yy - hessian.xy * hessian.xy;
}

static enum keypoint_kind kind_of(struct hessian hessian)
{
    if (determinant(hessian) < 0)
        return KEYPOINT_SADDLE;
    return hessian.xx > 0 ? KEYPOINT_DARK : KEYPOINT_BRIGHT;
}

static void respond(const struct scale_level *level, float *restrict response)
{
    int width = level->width;
    for (int i = (BORDER - 1) * width; i < (level->height - BORDER + 1) * width; i++)
        response[i] = fabsf((float)determinant(hessian_at(level->pixels + i, width)));
}

/* A tie goes to the first pixel. No branches, so that it is vectorised. */
static void mark_maxima(const float *row, int width, uint8_t *restrict is_peak)
{
    const float *above = row - width, *below = row + width;
    for (int x = BORDER; x < width - BORDER; x++) {
        float value = row[x];
        is_peak[x] = (value >= MIN_CURVATURE * MIN_CURVATURE) & (value > above[x - 1]) &
                     (value > above[x]) & (value > above[x + 1]) & (value > row[x - 1]) &
                     (value >= row[x + 1]) & (value >= below[x - 1]) & (value >= below[x]) &
                     (value >= below[x + 1]);
    }
}

/* The top of the parabola through a peak and its two neighbours. */
static float peak_offset(const float *peak, int step)
{
    float before = *peak - peak[-step], after = *peak - peak[step];
    return 0.5f * (before - after) / (before + after);
}

static void collect(struct detector *detector, const struct scale_level *level, int level_index)
{
    int width = level->width;
    float scale = (float)VIEW_WIDTH / width;
    respond(level, detector->response);
    for (int y = BORDER; y < level->height - BORDER; y++) {
        const float *row = detector->response + y * width;
        uint8_t is_peak[MAX_LEVEL_WIDTH] = {0};
        mark_maxima(row, width, is_peak);
        for (uint8_t *at = is_peak; (at = memchr(at, 1, is_peak + width - at)); at++) {
            int x = at - is_peak;
            detector->items[detector->count++] = (struct peak){
                .x = (x + 0.5f + peak_offset(row + x, 1)) * scale,
                .y = (y + 0.5f + peak_offset(row + x, width)) * scale,
                .rank = RANKS_PER_OCTAVE * log2f(row[x]),
                .level = level_index,
                .kind = kind_of(hessian_at(level->pixels + y * width + x, width)),
            };
        }
    }
}

static void sort_by_falling_rank(const struct peak *peaks, int count, struct peak *sorted)
{
    int end[RANK_COUNT] = {0};
    for (int i = 0; i < count; i++)
        end[peaks[i].rank]++;
    for (int rank = RANK_COUNT - 2; rank >= 0; rank--)
        end[rank] += end[rank + 1];
    for (int i = count - 1; i >= 0; i--)
        sorted[--end[peaks[i].rank]] = peaks[i];
}

static void demote_crowded(struct peak *sorted, int count)
{
    int seen[REGIONS_ACROSS][REGIONS_ACROSS] = {0};
    for (struct peak *peak = sorted; peak < sorted + count; peak++) {
        int row = peak->y * REGIONS_ACROSS / VIEW_HEIGHT;
        int column = peak->x * REGIONS_ACROSS / VIEW_WIDTH;
        int demotion = RANKS_PER_OCTAVE * CROWDING_POWER * log2f(++seen[row][column]);
        peak->rank = MAX(peak->rank - demotion, 0);
    }
}

void detector_find(struct detector *detector, const struct scale_level levels[LEVEL_COUNT])
{
    detector->count = 0;
    for (int i = 0; i < LEVEL_COUNT; i++)
        collect(detector, &levels[i], i);
    sort_by_falling_rank(detector->items, detector->count, detector->sorted);
    demote_crowded(detector->sorted, detector->count);
    sort_by_falling_rank(detector->sorted, detector->count, detector->items);
    detector->count = MIN(detector->count, MAX_KEYPOINTS);
}
