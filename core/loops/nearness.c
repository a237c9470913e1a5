/* A logistic regression. Inliers count for more when they are spread out. A view that has shifted
 * by half its width is taken from the side or from the next aisle, however well it matches. */
#include "core/loops/nearness.h"

#include <math.h>

#define FREE_SHIFT 0.25f

/* From `make fit-nearness`. They shape its samples too, so the next fit differs a little. */
static const float WEIGHTS[NEARNESS_FEATURES] = {-6.40f, 0.46f, 2.68f, -23.25f};

void nearness_features(int inliers, int cells, float shift, float features[NEARNESS_FEATURES])
{
    features[0] = 1;
    features[1] = logf(inliers);
    features[2] = logf(cells);
    features[3] = fmaxf(fabsf(shift) - FREE_SHIFT, 0);
}

float nearness_log_odds(int inliers, int cells, float shift)
{
    float features[NEARNESS_FEATURES], log_odds = 0;
    nearness_features(inliers, cells, shift, features);
    for (int i = 0; i < NEARNESS_FEATURES; i++)
        log_odds += WEIGHTS[i] * features[i];
    return log_odds;
}
