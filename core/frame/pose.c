#include "core/frame/pose.h"

#include <math.h>
#include <string.h>

double angle_wrap(double radians)
{
    return remainder(radians, 2 * M_PI);
}

struct pose pose_compose(struct pose a, struct pose b)
{
    const double cosine = cos(a.heading), sine = sin(a.heading);
    return (struct pose){a.x + cosine * b.x - sine * b.y, a.y + sine * b.x + cosine * b.y,
                         angle_wrap(a.heading + b.heading)};
}

struct pose pose_between(struct pose a, struct pose b)
{
    const double cosine = cos(a.heading), sine = sin(a.heading), x = b.x - a.x, y = b.y - a.y;
    return (struct pose){cosine * x + sine * y, cosine * y - sine * x,
                         angle_wrap(b.heading - a.heading)};
}

double pose_distance(struct pose a, struct pose b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

struct uncertain_pose uncertain_around(struct pose mean, double metres, double radians)
{
    return (struct uncertain_pose){
        mean, {{metres * metres, 0, 0}, {0, metres * metres, 0}, {0, 0, radians * radians}}};
}

/* sum += J C Jᵀ */
static void add_transformed(const double jacobian[3][3], const double covariance[3][3],
                            double sum[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                for (int l = 0; l < 3; l++)
                    sum[i][j] += jacobian[i][k] * covariance[k][l] * jacobian[j][l];
}

struct uncertain_pose uncertain_compose(const struct uncertain_pose *a,
                                        const struct uncertain_pose *b)
{
    struct uncertain_pose sum = {.mean = pose_compose(a->mean, b->mean)};
    const double cosine = cos(a->mean.heading), sine = sin(a->mean.heading);
    const double by_a[3][3] = {
        {1, 0, a->mean.y - sum.mean.y}, {0, 1, sum.mean.x - a->mean.x}, {0, 0, 1}};
    const double by_b[3][3] = {{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}};
    add_transformed(by_a, a->covariance, sum.covariance);
    add_transformed(by_b, b->covariance, sum.covariance);
    return sum;
}

struct uncertain_pose uncertain_invert(const struct uncertain_pose *pose)
{
    struct uncertain_pose inverse = {.mean = pose_between(pose->mean, (struct pose){0})};
    const double cosine = cos(pose->mean.heading), sine = sin(pose->mean.heading);
    const double jacobian[3][3] = {
        {-cosine, -sine, inverse.mean.y}, {sine, -cosine, -inverse.mean.x}, {0, 0, -1}};
    add_transformed(jacobian, pose->covariance, inverse.covariance);
    return inverse;
}

double uncertain_spread(const struct uncertain_pose *pose)
{
    const double xx = pose->covariance[0][0], yy = pose->covariance[1][1];
    return sqrt((xx + yy) / 2 + hypot((xx - yy) / 2, pose->covariance[0][1]));
}

bool map_names_allow(const char *a, const char *b)
{
    return !*a || !*b || !strcmp(a, b);
}
