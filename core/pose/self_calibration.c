/* Robust least squares on the Sampson form of the epipolar error, b' . (t x b). A robot's poses are
 * noisier than its pictures, so each pair also has a correction of its motion, with a Gaussian
 * prior. Those are eliminated by the Schur complement, as landmarks are in bundle adjustment. */
#include "core/pose/self_calibration.h"

#include "core/base/numbers.h"
#include "core/pose/cholesky.h"

#include <math.h>
#include <string.h>

enum unknown {
    FOCAL,
    DISTORTION, /* k f², which is 0 for a pinhole and about -1/3 for a fisheye */
    YAW,
    PITCH,
    ROLL,
    LENS_X,
    LENS_Y,
    SHARED,
    /* A pair's own: the turn, the direction of travel, and how the robot rocked. */
    TURN = SHARED,
    COURSE,
    TILT_X,
    TILT_Y,
    UNKNOWNS,
    OWN = UNKNOWNS - SHARED
};

/* The priors hold what a tour cannot show: a straight drive says nothing of the focal length. */
static const double PRIOR_MEANS[UNKNOWNS] = {[FOCAL] = 0.7};
static const double PRIOR_SIGMAS[UNKNOWNS] = {0.3, 0.2,  1e3,  1,    1,   0.2,
                                              0.1, 0.01, 0.05, 0.01, 0.01};

enum { FEWEST_MATCHES = 16, HISTOGRAM_BINS = 200 };
#define SHORTEST_BASELINE 0.08 /* metres */
#define SHORTEST_FOCAL 0.2     /* towards 0 lies a false minimum */
#define LARGEST_ERROR 2.0      /* pixels: the median of a camera that is accepted */
#define LONGEST_STEP 0.15
#define NUMERIC_STEP 1e-3

/* The robust loss's scale in pixels, for each step. */
static const double SCALES[] = {12, 8, 6, 4, 3, 2, 1.5, 1.5, 1, 1, 0.7, 0.7, 0.7, 0.5, 0.5, 0.5};

bool calibration_pair_make(struct calibration_pair *pair, struct pose motion,
                           const struct keypoints *then, const struct keypoints *now,
                           const struct matches *matches)
{
    *pair = (struct calibration_pair){.motion = motion, .count = MIN(matches->count, PAIR_MATCHES)};
    for (int i = 0; i < pair->count; i++) {
        const int m = i * matches->count / pair->count;
        pair->then[i] = then->positions[matches->then[m]];
        pair->now[i] = now->positions[matches->now[m]];
    }
    return pair->count >= FEWEST_MATCHES && hypot(motion.x, motion.y) >= SHORTEST_BASELINE;
}

static struct camera_model camera_of(const double *values, double aspect)
{
    return (struct camera_model){
        values[FOCAL],  values[DISTORTION] / (values[FOCAL] * values[FOCAL]),
        values[YAW],    values[PITCH],
        values[ROLL],   values[LENS_X],
        values[LENS_Y], aspect};
}

/* Writes each match's error in pixels. Returns the matches that lie in front of the camera, less
 * those behind it. */
static int epipolar_errors(const struct calibration_pair *pair, const double *values, double aspect,
                           float *errors)
{
    const struct camera_model camera = camera_of(values, aspect);
    const struct unprojection lens = unprojection_of(&camera);
    const struct pose centre = camera_model_centre(&camera, pair->motion);
    const double course = atan2(centre.y - camera.y, centre.x - camera.x) + values[COURSE];
    const struct vector3 travel = {cos(course), sin(course), 0};
    const float cosine = cos(centre.heading + values[TURN]),
                sine = sin(centre.heading + values[TURN]);
    int in_front = 0;
    for (int i = 0; i < pair->count; i++) {
        const struct vector3 a = unproject(&lens, pair->then[i]);
        const struct vector3 b = vector3_turn(unproject(&lens, pair->now[i]), cosine, sine,
                                              values[TILT_X], values[TILT_Y]);
        const struct vector3 plane = vector3_cross(travel, a), other = vector3_cross(travel, b);
        errors[i] = VIEW_WIDTH * vector3_dot(b, plane) /
                    sqrtf(vector3_dot(plane, plane) + vector3_dot(other, other) + 1e-12f);
        in_front += vector3_dot(vector3_cross(a, b), plane) > 0 ? 1 : -1;
    }
    return in_front;
}

/* The yaw can be anything, so Gauss-Newton starts from the best of a coarse grid of mounts. */
static void search_mounts(const struct calibration_pair *pairs, int count, double aspect,
                          double *values)
{
    enum { YAWS = 12, PITCHES = 5 };
    double least = INFINITY, tried[UNKNOWNS];
    memcpy(tried, values, sizeof tried);
    for (int cell = 0; cell < YAWS * PITCHES; cell++) {
        const int row = cell / YAWS - PITCHES / 2;
        tried[YAW] = M_PI * (cell % YAWS) / YAWS;
        tried[PITCH] = 0.3 * row;
        double cost = 0;
        for (int p = 0; p < count; p++) {
            float errors[PAIR_MATCHES];
            epipolar_errors(&pairs[p], tried, aspect, errors);
            for (int i = 0; i < pairs[p].count; i++)
                cost += MIN(fabsf(errors[i]), SCALES[0]);
        }
        if (cost < least) {
            least = cost;
            memcpy(values, tried, sizeof tried);
        }
    }
}

struct system {
    double hessian[UNKNOWNS][UNKNOWNS], gradient[UNKNOWNS];
};

static void add_priors(struct system *system, const double *values, int first, int end)
{
    for (int i = first; i < end; i++) {
        const double weight = 1 / (PRIOR_SIGMAS[i] * PRIOR_SIGMAS[i]);
        system->hessian[i][i] += weight;
        system->gradient[i] += weight * (values[i] - PRIOR_MEANS[i]);
    }
}

static struct system linearise(const struct calibration_pair *pair, double *values, double aspect,
                               double scale)
{
    float errors[PAIR_MATCHES], slopes[UNKNOWNS][PAIR_MATCHES];
    epipolar_errors(pair, values, aspect, errors);
    for (int u = 0; u < UNKNOWNS; u++) {
        const double kept = values[u];
        values[u] += NUMERIC_STEP;
        epipolar_errors(pair, values, aspect, slopes[u]);
        values[u] = kept;
        for (int i = 0; i < pair->count; i++)
            slopes[u][i] = (slopes[u][i] - errors[i]) / NUMERIC_STEP;
    }
    double usual_lever = 1e-6;
    for (int i = 0; i < pair->count; i++)
        usual_lever += fabsf(slopes[COURSE][i]) / pair->count;
    struct system system = {0};
    for (int i = 0; i < pair->count; i++) {
        /* Tukey's biweight. A false match that happens to lie on its epipolar line has a long
         * lever, and would pin the fit where it is, so leverage is bounded too (Mallows). */
        const double inside = MAX(1 - errors[i] * errors[i] / (9 * scale * scale), 0);
        const double lever = MAX(fabsf(slopes[COURSE][i]) / usual_lever, 1);
        const double weight = inside * inside / (scale * scale * lever * lever);
        for (int u = 0; u < UNKNOWNS; u++) {
            system.gradient[u] += weight * slopes[u][i] * errors[i];
            for (int v = 0; v < UNKNOWNS; v++)
                system.hessian[u][v] += weight * slopes[u][i] * slopes[v][i];
        }
    }
    add_priors(&system, values, SHARED, UNKNOWNS);
    return system;
}

/* Takes the pair's own step with the camera held, and adds what remains to the camera's system. */
static void eliminate_pair(struct calibration_pair *pair, const struct system *system,
                           struct system *reduced)
{
    double own[OWN][OWN], step[OWN];
    for (int i = 0; i < OWN; i++)
        memcpy(own[i], &system->hessian[SHARED + i][SHARED], sizeof own[i]);
    if (!cholesky_invert(*own, OWN, *own))
        return;
    square_multiply(*own, system->gradient + SHARED, OWN, step);
    for (int i = 0; i < OWN; i++)
        pair->correction[i] -= step[i];
    for (int u = 0; u < SHARED; u++) {
        double gain[OWN];
        square_multiply(*own, system->hessian[u] + SHARED, OWN, gain);
        reduced->gradient[u] += system->gradient[u];
        for (int i = 0; i < OWN; i++)
            reduced->gradient[u] -= gain[i] * system->gradient[SHARED + i];
        for (int v = 0; v < SHARED; v++) {
            reduced->hessian[u][v] += system->hessian[u][v];
            for (int i = 0; i < OWN; i++)
                reduced->hessian[u][v] -= gain[i] * system->hessian[SHARED + i][v];
        }
    }
}

static bool refine(struct calibration_pair *pairs, int count, double aspect, double scale,
                   double *values)
{
    struct system reduced = {0};
    for (int p = 0; p < count; p++) {
        memcpy(values + SHARED, pairs[p].correction, sizeof pairs[p].correction);
        const struct system system = linearise(&pairs[p], values, aspect, scale);
        eliminate_pair(&pairs[p], &system, &reduced);
    }
    add_priors(&reduced, values, 0, SHARED);
    double inverse[SHARED][SHARED], step[SHARED];
    for (int u = 0; u < SHARED; u++)
        memcpy(inverse[u], reduced.hessian[u], sizeof inverse[u]);
    if (!cholesky_invert(*inverse, SHARED, *inverse))
        return false;
    square_multiply(*inverse, reduced.gradient, SHARED, step);
    double longest = LONGEST_STEP;
    for (int u = 0; u < SHARED; u++)
        longest = MAX(longest, fabs(step[u]));
    for (int u = 0; u < SHARED; u++)
        values[u] -= step[u] * LONGEST_STEP / longest;
    values[FOCAL] = MAX(values[FOCAL], SHORTEST_FOCAL);
    return true;
}

/* Returns the median error. A camera that looks backwards has the same epipolar errors, so the yaw
 * is settled here by cheirality: the landmarks must lie in front. */
static double assess(const struct calibration_pair *pairs, int count, double aspect, double *values)
{
    int histogram[HISTOGRAM_BINS + 1] = {0}, total = 0, in_front = 0, bin = 0;
    for (int p = 0; p < count; p++) {
        float errors[PAIR_MATCHES];
        memcpy(values + SHARED, pairs[p].correction, sizeof pairs[p].correction);
        in_front += epipolar_errors(&pairs[p], values, aspect, errors);
        for (int i = 0; i < pairs[p].count; i++, total++)
            histogram[(int)fmin(fabsf(errors[i]) / LARGEST_ERROR * HISTOGRAM_BINS,
                                HISTOGRAM_BINS)]++;
    }
    if (in_front < 0) {
        values[YAW] += M_PI;
    }
    values[YAW] = angle_wrap(values[YAW]);
    for (int below = histogram[0]; 2 * below < total; below += histogram[bin])
        bin++;
    return bin < HISTOGRAM_BINS ? (bin + 0.5) * LARGEST_ERROR / HISTOGRAM_BINS : NAN;
}

static double fit(struct calibration_pair *pairs, int count, double aspect, double *values)
{
    for (int p = 0; p < count; p++)
        memset(pairs[p].correction, 0, sizeof pairs[p].correction);
    search_mounts(pairs, count, aspect, values);
    assess(pairs, count, aspect, values);
    for (size_t step = 0; step < COUNT_OF(SCALES); step++)
        if (!refine(pairs, count, aspect, SCALES[step], values))
            return NAN;
    return assess(pairs, count, aspect, values);
}

double self_calibrate(struct calibration_pair *pairs, int count, double aspect,
                      struct camera_model *camera)
{
    /* A usual lens, a fisheye and a long one. A later start must do clearly better. */
    static const double LENSES[][2] = {{0.6, 0}, {0.33, -0.25}, {1.2, 0}};
    double least = NAN;
    aspect = aspect > 0 ? aspect : (double)VIEW_WIDTH / VIEW_HEIGHT;
    *camera = (struct camera_model){.aspect = aspect};
    for (size_t lens = 0; count >= FEWEST_CALIBRATION_PAIRS && lens < COUNT_OF(LENSES); lens++) {
        double values[UNKNOWNS] = {[FOCAL] = LENSES[lens][0], [DISTORTION] = LENSES[lens][1]};
        const double error = fit(pairs, count, aspect, values);
        if (!isnan(error) && !(error > 0.9 * least)) {
            least = error;
            *camera = camera_of(values, aspect);
        }
    }
    return least;
}
