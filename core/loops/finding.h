/* One keyframe that has passed geometric verification against the present frame. */
#pragma once

#include "core/loops/nearness.h"
#include "core/loops/viewpoint.h"
#include "core/matching/verification.h"
#include "core/memory/memory.h"

struct finding {
    int slot;
    int64_t id;
    struct verification verification;
    struct viewpoint viewpoint;
    float turn;  /* in the view's pixels: how far a panorama has slid round */
    int cells;   /* of a 16 x 12 grid, those with an inlier */
    float share; /* inliers / the keyframe's keypoints that should be in view */
    float
        ambiguity; /* the cells of the best match with an unconnected place / `cells`; at most 1 */
};

static inline float finding_nearness(const struct finding *finding)
{
    const struct verification *motion = &finding->verification;
    return nearness_log_odds(motion->inliers, finding->cells, motion->shift / VIEW_WIDTH);
}

/* Whether 40% of the view's keypoints are inliers, so that it shows nothing new. Accepts NULL. */
static inline bool finding_explains(const struct finding *finding, const struct view *view)
{
    return finding && 5 * finding->verification.inliers >= 2 * keypoint_count(&view->keypoints);
}
