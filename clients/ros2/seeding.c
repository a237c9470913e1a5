#include "clients/ros2/seeding.h"

#include "core/base/numbers.h"

#include <math.h>

/* Beyond these the two disagree. They leave room for AMCL's steps of 0.25 m and its delay. */
#define MAX_METRES 2.0
#define MAX_RADIANS 1.0
/* A fix is a pose that the camera has just confirmed, with no larger standard deviation. */
#define MAX_FIX_AGE 0.1
#define MAX_FIX_METRES 0.5

#define MIN_FIXES 10
#define MAX_PAUSE 2.0        /* seconds between the fixes of one run */
#define START_SECONDS 3.0    /* also the time for a running localiser to be heard */
#define DISAGREE_SECONDS 5.0 /* longer than roomd stays wrong at a look-alike place */
#define MIN_REACH 1.0        /* a parked robot sees one view, however often, and that may deceive */
#define QUIET_SECONDS 10.0   /* for the localiser to take a seed up */

static bool is_fix(const struct location *location)
{
    const double(*covariance)[3] = location->pose.covariance;
    return location->fix_age <= MAX_FIX_AGE &&
           MAX(covariance[0][0], covariance[1][1]) <= MAX_FIX_METRES * MAX_FIX_METRES;
}

static bool agree(struct pose a, struct pose b)
{
    return pose_distance(a, b) <= MAX_METRES &&
           fabs(angle_wrap(a.heading - b.heading)) <= MAX_RADIANS;
}

static void count_fix(struct seeding *seeding, double seconds, struct pose pose)
{
    if (!seeding->fixes || seconds < seeding->last || seconds > seeding->last + MAX_PAUSE) {
        seeding->fixes = 0;
        seeding->first = seconds;
        seeding->origin = pose;
        seeding->reach = 0;
    }
    seeding->fixes++;
    seeding->last = seconds;
    seeding->reach = MAX(seeding->reach, pose_distance(seeding->origin, pose));
}

bool seeding_step(struct seeding *seeding, double seconds, const struct location *location,
                  const struct pose *localiser)
{
    if (!location->located)
        return false;
    bool agreed = localiser && agree(*localiser, location->pose.mean);
    bool quiet = seconds < seeding->quiet_until && seconds >= seeding->quiet_until - QUIET_SECONDS;
    seeding->was_localised |= agreed;
    if (agreed || quiet || (!localiser && seeding->was_localised)) {
        seeding->fixes = 0;
        return false;
    }
    if (!is_fix(location))
        return false;
    count_fix(seeding, seconds, location->pose.mean);
    if (seeding->fixes < MIN_FIXES ||
        seconds - seeding->first < (localiser ? DISAGREE_SECONDS : START_SECONDS) ||
        (seeding->was_localised && seeding->reach < MIN_REACH))
        return false;
    *seeding = (struct seeding){.was_localised = true, .quiet_until = seconds + QUIET_SECONDS};
    return true;
}
