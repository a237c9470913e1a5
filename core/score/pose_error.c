#include "core/score/pose_error.h"

#include <math.h>
#include <string.h>

/* The 95% quantile of chi-squared with two degrees of freedom: -2 ln 0.05. */
static const double CHI_SQUARED_95 = 5.991465;

/* The Mahalanobis test d' C^-1 d <= chi^2, times det C. A singular C has no inside. */
static bool is_inside_ellipse(const double covariance[3][3], double dx, double dy)
{
    double xx = covariance[0][0], xy = covariance[0][1], yy = covariance[1][1];
    return yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy < CHI_SQUARED_95 * (xx * yy - xy * xy);
}

struct pose_error pose_error_of(const struct location *published, const struct frame *truth)
{
    struct pose_error error = {.sought = true,
                               .located = published->located,
                               .has_truth = truth->has_pose,
                               .has_heading = truth->has_pose && !isnan(truth->pose.heading)};
    if (!published->located)
        return error;
    struct pose pose = published->pose.mean;
    error.x = pose.x;
    error.y = pose.y;
    if (*published->map && *truth->map && strcmp(published->map, truth->map) != 0) {
        error.metres = error.radians = INFINITY;
        return error;
    }
    error.metres = pose_distance(pose, truth->pose);
    error.radians = fabs(angle_wrap(pose.heading - truth->pose.heading));
    error.inside_ellipse = is_inside_ellipse(published->pose.covariance, truth->pose.x - pose.x,
                                             truth->pose.y - pose.y);
    return error;
}
