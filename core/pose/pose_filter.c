#include "core/pose/pose_filter.h"

#include "core/base/numbers.h"
#include "core/pose/cholesky.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define GATE 16.0 /* χ² with three degrees of freedom, passed 999 times in 1000 */
/* The share of the map's error that changes from one fix to the next. */
#define SHARE_OF_MAP_ERROR 0.5
#define EVIDENCE_KEPT 0.7      /* by a challenger, over a frame that does not confirm it */
#define DOUBT_PER_EVIDENCE 0.5 /* so no single fix ousts the believed pose */
#define LEAST_EVIDENCE 0.1

static void add_map_error(double covariance[3][3], struct map_error error, double share)
{
    covariance[0][0] += share * share * error.metres * error.metres;
    covariance[1][1] += share * share * error.metres * error.metres;
    covariance[2][2] += share * share * error.radians * error.radians;
}

static void move(struct hypothesis *hypothesis, const struct uncertain_pose *motion, double limit)
{
    if (!hypothesis->exists)
        return;
    hypothesis->pose = uncertain_compose(&hypothesis->pose, motion);
    hypothesis->exists = uncertain_spread(&hypothesis->pose) <= limit;
}

void pose_filter_move(struct pose_filter *filter, const struct uncertain_pose *motion, double limit)
{
    move(&filter->believed, motion, limit);
    move(&filter->challenger, motion, limit);
}

/* Writes the innovation ν and S⁻¹, where S = P + R and R has that share of the map's error. */
static bool innovate(const struct hypothesis *hypothesis, const struct pose_measurement *measured,
                     double share, double innovation[3], double inverse[3][3])
{
    const struct pose a = hypothesis->pose.mean, b = measured->pose.mean;
    innovation[0] = b.x - a.x;
    innovation[1] = b.y - a.y;
    innovation[2] = angle_wrap(b.heading - a.heading);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse[i][j] = hypothesis->pose.covariance[i][j] + measured->pose.covariance[i][j];
    add_map_error(inverse, measured->map_error, share);
    return cholesky_invert(*inverse, 3, *inverse);
}

static bool explains(const struct hypothesis *hypothesis,
                     const struct pose_measurement *measurement)
{
    double innovation[3], inverse[3][3], weighted[3];
    if (!hypothesis->exists || strcmp(hypothesis->map, measurement->map) != 0 ||
        !innovate(hypothesis, measurement, 1, innovation, inverse))
        return false;
    square_multiply(*inverse, innovation, 3, weighted);
    return innovation[0] * weighted[0] + innovation[1] * weighted[1] + innovation[2] * weighted[2] <
           GATE;
}

/* K = P S⁻¹, x += K ν, P -= K P */
static void update(struct hypothesis *hypothesis, const struct pose_measurement *measurement)
{
    double innovation[3], inverse[3][3], gain[3][3], step[3];
    if (!innovate(hypothesis, measurement, SHARE_OF_MAP_ERROR, innovation, inverse))
        return;
    const struct uncertain_pose before = hypothesis->pose;
    for (int i = 0; i < 3; i++)
        square_multiply(*inverse, before.covariance[i], 3, gain[i]);
    square_multiply(*gain, innovation, 3, step);
    hypothesis->pose.mean = (struct pose){before.mean.x + step[0], before.mean.y + step[1],
                                          angle_wrap(before.mean.heading + step[2])};
    double(*covariance)[3] = hypothesis->pose.covariance;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < 3; k++)
                covariance[i][j] -= gain[i][k] * before.covariance[k][j];
            covariance[j][i] = covariance[i][j];
        }
}

static void challenge(struct pose_filter *filter, const struct pose_measurement *measurement)
{
    struct hypothesis *challenger = &filter->challenger;
    if (explains(challenger, measurement)) {
        update(challenger, measurement);
    } else {
        *challenger = (struct hypothesis){.exists = true, .pose = measurement->pose};
        snprintf(challenger->map, sizeof challenger->map, "%s", measurement->map);
        add_map_error(challenger->pose.covariance, measurement->map_error, SHARE_OF_MAP_ERROR);
    }
    const double evidence = fmin(measurement->evidence, 1);
    challenger->evidence = measurement->is_repeated ? fmax(challenger->evidence, evidence)
                                                    : challenger->evidence + evidence;
    challenger->exists = challenger->evidence > 0;
}

static void note_fix(struct pose_filter *filter, const struct pose_measurement *measurement,
                     double seconds)
{
    filter->challenger.exists = false;
    filter->doubt = 0;
    filter->has_fixed = true;
    filter->fix_seconds = seconds;
    filter->anchor = uncertain_around(filter->believed.pose.mean, measurement->map_error.metres,
                                      measurement->map_error.radians);
}

struct pose pose_filter_measure(struct pose_filter *filter,
                                const struct pose_measurement *measurement, double doubt,
                                double seconds)
{
    struct hypothesis *believed = &filter->believed, *challenger = &filter->challenger;
    if (measurement && explains(believed, measurement)) {
        const struct pose before = believed->pose.mean;
        update(believed, measurement);
        note_fix(filter, measurement, seconds);
        return pose_between(before, believed->pose.mean);
    }
    filter->doubt +=
        doubt + (measurement ? DOUBT_PER_EVIDENCE * CLAMP(measurement->evidence, 0, 1) : 0);
    believed->exists &= filter->doubt < 1;
    if (!measurement) {
        challenger->evidence *= EVIDENCE_KEPT;
        challenger->exists &= challenger->evidence > LEAST_EVIDENCE;
        return (struct pose){0};
    }
    challenge(filter, measurement);
    if (challenger->evidence >= 1 && !believed->exists) {
        *believed = *challenger;
        note_fix(filter, measurement, seconds);
    }
    return (struct pose){0};
}

void pose_filter_enter_map(struct pose_filter *filter, const char *map)
{
    filter->believed.exists &= map_names_allow(map, filter->believed.map);
    filter->challenger.exists &= map_names_allow(map, filter->challenger.map);
}

void pose_filter_report(const struct pose_filter *filter, double seconds, struct location *location)
{
    *location = (struct location){
        .located = filter->believed.exists,
        .fix_age = filter->has_fixed ? fmax(seconds - filter->fix_seconds, 0) : NAN};
    if (!location->located)
        return;
    memcpy(location->map, filter->believed.map, sizeof location->map);
    location->pose = filter->believed.pose;
    /* The map's error in heading swings all that was driven since. */
    const struct uncertain_pose driven = {
        .mean = pose_between(filter->anchor.mean, location->pose.mean)};
    const struct uncertain_pose shared = uncertain_compose(&filter->anchor, &driven);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            location->pose.covariance[i][j] += shared.covariance[i][j];
}
