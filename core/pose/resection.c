#include "core/pose/resection.h"

#include "core/base/numbers.h"
#include "core/pose/cholesky.h"

#include <math.h>
#include <string.h>

enum unknown { X, Y, HEADING, TILT_X, TILT_Y, ZOOM, UNKNOWNS };

#define KEYPOINT_SIGMA (1.0f / VIEW_WIDTH) /* image widths */
#define TILT_SIGMA 0.03                    /* radians: a robot rocks, and floors are not level */
#define INLIER_CHI2 9.0f

/* Graduated non-convexity: at first a residual may be as large as a wrong pose explains, this many
 * metres off, and so outliers are shed step by step. */
static const float SLACKS[] = {0.6f, 0.25f, 0.1f, 0.04f, 0.015f, 0, 0};
#define FARTHEST_INVERSE_DEPTH 0.15f /* stands for the heading's error in that slack */

/* The unknowns, as each residual needs them. */
struct estimate {
    float x, y, cosine, sine, tilt_x, tilt_y;
    float stretch;       /* exp(zoom) - 1 */
    struct vector3 axis; /* the optical one, in the robot's axes */
    struct vector3 world_axis;
};

struct normal_equations {
    float hessian[UNKNOWNS][UNKNOWNS], gradient[UNKNOWNS];
};

static struct vector3 unit(struct vector3 a)
{
    const float scale = 1 / sqrtf(vector3_dot(a, a));
    return (struct vector3){a.x * scale, a.y * scale, a.z * scale};
}

void resection_start(struct resection *resection, const struct camera_model *camera)
{
    resection->camera = camera;
    resection->own_lens = resection->lens = unprojection_of(camera);
    resection->zoom_variance = 0;
    resection->count = 0;
}

void resection_add(struct resection *resection, const struct posed_view *then,
                   const struct keypoints *now, const struct matches *matches)
{
    const struct pose centre = camera_model_centre(resection->camera, then->pose);
    const float cosine = cos(centre.heading), sine = sin(centre.heading);
    if (!resection->count)
        resection->anchor = centre;
    for (int m = 0; m < matches->count && resection->count < MAX_CORRESPONDENCES; m++) {
        const uint8_t a = matches->then[m], b = matches->now[m];
        const struct vector3 from = unproject(&resection->lens, then->keypoints->positions[a]);
        resection->items[resection->count++] = (struct correspondence){
            .from = vector3_turn(unit(from), cosine, sine, 0, 0),
            .to = unit(unproject(&resection->own_lens, now->positions[b])),
            .origin_x = centre.x - resection->anchor.x,
            .origin_y = centre.y - resection->anchor.y,
            .depth = then->depths ? then->depths[a] : UNKNOWN_DEPTH,
            .then = a,
            .now = b,
        };
    }
}

/* The mode of the turns, by mean shift on the circle. */
double resection_guess_heading(const struct resection *resection)
{
    static const float WINDOWS[] = {-1, 0.87f, 0.97f}; /* cosines: all, 30 and 14 degrees */
    float cosine = 1, sine = 0;
    for (size_t step = 0; step < COUNT_OF(WINDOWS); step++) {
        float along = 1e-6f * cosine, across = 1e-6f * sine;
        for (int i = 0; i < resection->count; i++) {
            const struct vector3 from = resection->items[i].from, to = resection->items[i].to;
            const float c = to.x * from.x + to.y * from.y, s = to.x * from.y - to.y * from.x;
            const bool inside = c * cosine + s * sine >= WINDOWS[step] * sqrtf(c * c + s * s);
            along += inside ? c : 0;
            across += inside ? s : 0;
        }
        const float length = hypotf(along, across);
        cosine = along / length;
        sine = across / length;
    }
    return atan2f(sine, cosine);
}

/* The residual r is the predicted direction in the tangent plane (e1, e2) of the seen bearing. With
 * g = ∂r/∂ρ its covariance is σ² I + var(ρ) g gᵀ, whose inverse is (I - κ g gᵀ) / σ². */
static void add_residual(struct correspondence *item, const struct estimate *at, float sigma,
                         struct normal_equations *sums)
{
    /* A longer lens stretches each ray along the optical axis. */
    const float added = at->stretch * vector3_dot(item->to, at->axis);
    const struct vector3 to =
        unit((struct vector3){item->to.x + added * at->axis.x, item->to.y + added * at->axis.y,
                              item->to.z + added * at->axis.z});
    const struct vector3 seen = vector3_turn(to, at->cosine, at->sine, at->tilt_x, at->tilt_y);
    const struct vector3 e1 = unit((struct vector3){-seen.y, seen.x, 1e-6f});
    const struct vector3 e2 = vector3_cross(seen, e1);
    const float rho = item->posterior.mean;
    const struct vector3 base = {item->origin_x - at->x, item->origin_y - at->y, 0};
    const struct vector3 ray = {item->from.x + rho * base.x, item->from.y + rho * base.y,
                                item->from.z};
    const float depth = vector3_dot(ray, seen), scale = 1 / MAX(depth, 0.1f);
    const float g1 = vector3_dot(e1, base) * scale, g2 = vector3_dot(e2, base) * scale;
    const float r1 = vector3_dot(e1, ray) * scale + g1 * (item->depth.mean - rho);
    const float r2 = vector3_dot(e2, ray) * scale + g2 * (item->depth.mean - rho);
    const float kappa =
        item->depth.variance / (sigma * sigma + item->depth.variance * (g1 * g1 + g2 * g2));
    const float along = g1 * r1 + g2 * r2, wanted = item->depth.mean - kappa * along;
    item->posterior = (struct inverse_depth){MAX(wanted, 0), kappa * sigma * sigma};

    /* A landmark cannot lie beyond infinity, so that part of the residual stays. */
    const float beyond = MIN(wanted, 0);
    const float chi2 =
        (r1 * r1 + r2 * r2 - kappa * along * along + beyond * beyond * (g1 * g1 + g2 * g2)) /
        (sigma * sigma);
    item->range = 1 / scale;
    item->is_inlier = depth > 0.1f && chi2 < INLIER_CHI2;
    const float softness = 1 + chi2 / INLIER_CHI2; /* Geman-McClure */
    const float weight = depth > 0.1f ? 1 / (softness * softness * sigma * sigma) : 0;
    const float axial = vector3_dot(to, at->axis);
    const float j1[UNKNOWNS] = {-rho * scale * e1.x,
                                -rho * scale * e1.y,
                                -e2.z,
                                -e2.x,
                                -e2.y,
                                -axial * vector3_dot(e1, at->world_axis)};
    const float j2[UNKNOWNS] = {-rho * scale * e2.x,
                                -rho * scale * e2.y,
                                e1.z,
                                e1.x,
                                e1.y,
                                -axial * vector3_dot(e2, at->world_axis)};
    for (int i = 0; i < UNKNOWNS; i++) {
        const float projected = kappa * (g1 * j1[i] + g2 * j2[i]);
        const float w1 = weight * (j1[i] - projected * g1), w2 = weight * (j2[i] - projected * g2);
        sums->gradient[i] += w1 * r1 + w2 * r2;
        for (int j = 0; j <= i; j++)
            sums->hessian[i][j] += w1 * j1[j] + w2 * j2[j];
    }
}

static struct normal_equations linearise(struct resection *resection, const double *state,
                                         float slack)
{
    struct estimate at = {.x = state[X],
                          .y = state[Y],
                          .cosine = cos(state[HEADING]),
                          .sine = sin(state[HEADING]),
                          .tilt_x = state[TILT_X],
                          .tilt_y = state[TILT_Y],
                          .stretch = expm1(state[ZOOM]),
                          .axis = resection->own_lens.forward};
    at.world_axis = vector3_turn(at.axis, at.cosine, at.sine, at.tilt_x, at.tilt_y);
    const float sigma = KEYPOINT_SIGMA / resection->lens.focal;
    struct normal_equations sums = {0};
    for (int i = 0; i < resection->count; i++) {
        struct correspondence *item = &resection->items[i];
        const float allowed = slack * MAX(item->depth.mean, FARTHEST_INVERSE_DEPTH) / 3;
        add_residual(item, &at, sigma + allowed, &sums);
    }
    return sums;
}

static void count_inliers(const struct resection *resection, struct fix *fix)
{
    bool is_inlier[MAX_KEYPOINTS] = {0}, is_landmark[MAX_KEYPOINTS] = {0};
    for (int i = 0; i < resection->count; i++) {
        const struct correspondence *item = &resection->items[i];
        is_inlier[item->now] |= item->is_inlier;
        is_landmark[item->now] |= item->is_inlier && depth_is_known(item->depth);
    }
    for (int k = 0; k < MAX_KEYPOINTS; k++) {
        fix->inliers += is_inlier[k];
        fix->landmarks += is_landmark[k];
    }
}

struct fix resection_solve(struct resection *resection, const struct uncertain_pose *prior)
{
    const struct camera_model *camera = resection->camera;
    const struct fix failed = {.pose = *prior};
    struct uncertain_pose centre =
        uncertain_compose(prior, &(struct uncertain_pose){.mean = {camera->x, camera->y, 0}});
    double information[UNKNOWNS][UNKNOWNS] = {0}, covariance[UNKNOWNS][UNKNOWNS];
    if (!resection->count || !cholesky_invert(*centre.covariance, 3, *centre.covariance))
        return failed;
    for (int i = 0; i < 3; i++)
        memcpy(information[i], centre.covariance[i], sizeof centre.covariance[i]);
    information[TILT_X][TILT_X] = information[TILT_Y][TILT_Y] = 1 / (TILT_SIGMA * TILT_SIGMA);
    information[ZOOM][ZOOM] = 1 / fmax(resection->zoom_variance, 1e-12);
    const double start[UNKNOWNS] = {centre.mean.x - resection->anchor.x,
                                    centre.mean.y - resection->anchor.y, centre.mean.heading};
    double state[UNKNOWNS], moved[UNKNOWNS] = {0};
    memcpy(state, start, sizeof state);
    for (int i = 0; i < resection->count; i++)
        resection->items[i].posterior = resection->items[i].depth;

    for (size_t pass = 0; pass < COUNT_OF(SLACKS); pass++) {
        const struct normal_equations sums = linearise(resection, state, SLACKS[pass]);
        double gradient[UNKNOWNS], step[UNKNOWNS];
        square_multiply(*information, moved, UNKNOWNS, gradient);
        for (int i = 0; i < UNKNOWNS; i++) {
            gradient[i] += sums.gradient[i];
            for (int j = 0; j <= i; j++)
                covariance[i][j] = information[i][j] + sums.hessian[i][j];
        }
        if (!cholesky_invert(*covariance, UNKNOWNS, *covariance))
            return failed;
        square_multiply(*covariance, gradient, UNKNOWNS, step);
        for (int i = 0; i < UNKNOWNS; i++) {
            moved[i] -= step[i];
            state[i] = start[i] + moved[i];
        }
    }
    centre.mean = (struct pose){resection->anchor.x + state[X], resection->anchor.y + state[Y],
                                state[HEADING]};
    for (int i = 0; i < 3; i++)
        memcpy(centre.covariance[i], covariance[i], sizeof centre.covariance[i]);
    struct fix fix = {.pose = uncertain_compose(
                          &centre, &(struct uncertain_pose){.mean = {-camera->x, -camera->y, 0}}),
                      .zoom = {state[ZOOM], covariance[ZOOM][ZOOM]}};
    count_inliers(resection, &fix);
    return fix;
}

struct fix resection_solve_near(struct resection *resection, struct pose guess)
{
    const struct uncertain_pose prior = uncertain_around(guess, 1, 0.5);
    return resection_solve(resection, &prior);
}

void fix_widen(struct fix *fix, double metres, double radians)
{
    const struct uncertain_pose added = uncertain_around(fix->pose.mean, metres, radians);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            fix->pose.covariance[i][j] = 4 * fix->pose.covariance[i][j] + added.covariance[i][j];
}
