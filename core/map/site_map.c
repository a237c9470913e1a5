#include "core/map/site_map.h"

#include <math.h>
#include <string.h>

#define DEPTH_STEPS 8192.0f

struct packed_depth depth_pack(struct inverse_depth depth)
{
    return (struct packed_depth){fminf(depth.mean * DEPTH_STEPS + 0.5f, UINT16_MAX),
                                 fminf(sqrtf(depth.variance) * DEPTH_STEPS + 1, UINT16_MAX)};
}

struct inverse_depth depth_unpack(struct packed_depth packed)
{
    const float sigma = packed.sigma / DEPTH_STEPS;
    return (struct inverse_depth){packed.mean / DEPTH_STEPS, sigma * sigma};
}

void site_map_add_landmarks(const struct site_map *map, int keyframe, const struct keypoints *now,
                            const struct matches *matches, struct resection *resection)
{
    struct inverse_depth depths[MAX_KEYPOINTS];
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        depths[k] = depth_unpack(map->depths[keyframe][k]);
    const struct posed_view then = {map->keyframes[keyframe].pose, &map->keypoints[keyframe],
                                    depths};
    resection_add(resection, &then, now, matches);
}

int site_map_name_index(const struct site_map *map, const char *name)
{
    int index = 0;
    while (strcmp(map->names[index], name) != 0)
        index++;
    return index;
}

double site_map_view_distance(const struct site_map *map, int keyframe, struct pose pose)
{
    const struct pose taught = map->keyframes[keyframe].pose;
    const double x = pose.x - taught.x, y = pose.y - taught.y;
    double turn = fabs(pose.heading - taught.heading); /* both are wrapped already */
    turn = MIN(turn, 2 * M_PI - turn) / (M_PI / 6);
    return sqrt(x * x + y * y + turn * turn);
}
