#include "core/pose/triangulation.h"

#include <math.h>

enum { FEWEST_INLIERS = 15 };

struct uncertain_pose nearby_pose_prior(struct pose from, struct pose to)
{
    return uncertain_around(to, 0.02 + 0.05 * pose_distance(from, to), 0.03);
}

void triangulate(const struct kernels *kernels, struct resection *scratch,
                 const struct posed_view *view, const struct posed_view *neighbours, int count,
                 struct inverse_depth *depths)
{
    const struct camera_model *camera = scratch->camera;
    const struct pose centre = camera_model_centre(camera, view->pose);
    const struct posed_view known = {view->pose, view->keypoints, depths};
    double given_squares = 1e-6, products = 1e-6;
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        depths[k] = UNKNOWN_DEPTH;
    for (const struct posed_view *other = neighbours; other < neighbours + count; other++) {
        struct matches matches;
        matches_find(kernels->hamming, view->keypoints, other->keypoints, &matches);
        scratch->count = 0;
        resection_add(scratch, &known, other->keypoints, &matches);
        const struct uncertain_pose prior = nearby_pose_prior(view->pose, other->pose);
        const struct fix fix = resection_solve(scratch, &prior);
        if (fix.inliers < FEWEST_INLIERS)
            continue;
        for (int i = 0; i < scratch->count; i++)
            if (scratch->items[i].is_inlier)
                depths[scratch->items[i].then] = scratch->items[i].posterior;
        const double given = pose_distance(centre, camera_model_centre(camera, other->pose));
        given_squares += given * given;
        products += given * pose_distance(centre, camera_model_centre(camera, fix.pose.mean));
    }
    /* The first baseline, the shortest and noisiest, has set the scale. Fit it to them all. */
    const float scale = products / given_squares;
    for (int k = 0; k < MAX_KEYPOINTS; k++)
        if (depths[k].variance < UNKNOWN_DEPTH.variance)
            depths[k] =
                (struct inverse_depth){depths[k].mean * scale, depths[k].variance * scale * scale};
}
