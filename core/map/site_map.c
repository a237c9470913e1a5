#include "core/map/site_map.h"

#include <math.h>

#define DEPTH_STEPS 8192.0f

struct packed_depth depth_pack(struct inverse_depth depth)
{
    return (struct packed_depth){fminf(depth.mean * DEPTH_STEPS + 0.5f, UINT16_MAX),
                                 fminf(sqrtf(depth.variance) * DEPTH_STEPS + 1, UINT16_MAX)};
}

void site_map_add_landmarks(const struct site_map *map, int keyframe, const struct keypoints *now,
                            const struct matches *matches, struct resection *resection)
{
    struct inverse_depth depths[MAX_KEYPOINTS];
    for (int k = 0; k < MAX_KEYPOINTS; k++) {
        const struct packed_depth packed = map->depths[keyframe][k];
        const float sigma = packed.sigma / DEPTH_STEPS;
        depths[k] = (struct inverse_depth){packed.mean / DEPTH_STEPS, sigma * sigma};
    }
    const struct posed_view then = {map->keyframes[keyframe].pose, &map->keypoints[keyframe],
                                    depths};
    resection_add(resection, &then, now, matches);
}

double site_map_view_distance(const struct site_map *map, int keyframe, struct pose pose)
{
    const struct pose taught = map->keyframes[keyframe].pose;
    const double x = pose.x - taught.x, y = pose.y - taught.y;
    double turn = fabs(pose.heading - taught.heading); /* both are wrapped already */
    turn = MIN(turn, 2 * M_PI - turn) / (M_PI / 6);
    return sqrt(x * x + y * y + turn * turn);
}
