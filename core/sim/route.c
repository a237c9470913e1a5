#include "core/sim/route.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/sim/flat.h"

#include <math.h>

#define METRES_PER_FRAME 0.12
#define PACE_METRES 0.3
#define WEAVE_METRES 0.12
#define GAZE_RADIANS 0.35

enum { SAMPLES_PER_WAYPOINT = 12, RING_WAYPOINTS = 12 };

// clang-format off
static const struct point lap[] = {
    /* west along the hall, and round the lounge */
    {5.4, 5.05}, {4, 4.9}, {2.7, 4.9}, {2, 4.7}, {2, 4}, {2, 3.3}, {1.4, 2.5}, {1.5, 1.6},
    {2.4, 1.25}, {3.6, 1.3}, {4.3, 2}, {3.9, 2.9}, {2.6, 3}, {1.7, 2.5}, {1.8, 1.5}, {3, 1.3},
    {4.1, 1.7}, {4.8, 2.7},
    /* round the kitchen */
    {5.6, 2.7}, {6.4, 2.7}, {7.3, 3.1}, {8.5, 3.05}, {9.1, 2.2}, {8.6, 1.25}, {7.2, 1.2}, {6.5, 2},
    {7.1, 3}, {8.4, 3.1},
    /* across the hall, and round the bathroom */
    {8.5, 4}, {8.5, 4.5}, {8, 5.1}, {8, 5.6}, {8, 6.2}, {8.9, 6.9}, {8.9, 8}, {8, 8.4}, {7.3, 7.9},
    {7.3, 6.9}, {8, 6.3},
    /* west along the hall, and round the bedroom */
    {8, 5.6}, {8, 4.9}, {7, 4.75}, {5.5, 4.85}, {4.6, 4.7}, {4, 4.9}, {4, 5.6}, {4, 6.3}, {3, 6.9},
    {2.8, 8}, {3.7, 8.7}, {4.8, 8.3}, {5, 7.1}, {4, 6.4},
    /* east along the hall, and about */
    {4, 5.6}, {4, 4.95}, {4.9, 4.7}, {6, 4.55}, {6.8, 4.6}, {6.7, 5.05},
};
// clang-format on
_Static_assert(COUNT_OF(lap) * SAMPLES_PER_WAYPOINT <= MAX_ROUTE_SAMPLES, "too many waypoints");

/* The free oval of each room, for drives that stay in one. */
static const struct {
    struct point centre, radius;
} rings[FLAT_ROOM_COUNT] = {
    [BATHROOM] = {{8.1, 7.4}, {0.9, 1.0}}, [BEDROOM] = {{3.9, 7.6}, {1.15, 1.1}},
    [HALL] = {{5.1, 4.85}, {4.3, 0.25}},   [KITCHEN] = {{7.8, 2.15}, {1.3, 1.0}},
    [LOUNGE] = {{2.9, 2.15}, {1.45, 0.9}},
};

/* A closed cubic B-spline, which rounds the corners between the waypoints. */
static struct point spline_at(const struct point *waypoints, int count, int sample)
{
    double t = (double)(sample % SAMPLES_PER_WAYPOINT) / SAMPLES_PER_WAYPOINT, s = 1 - t;
    double weights[] = {s * s * s, 4 + 3 * t * t * (t - 2), 4 + 3 * s * s * (s - 2), t * t * t};
    struct point point = {0};
    for (int i = 0; i < 4; i++) {
        const struct point *waypoint =
            &waypoints[(sample / SAMPLES_PER_WAYPOINT + count - 1 + i) % count];
        point.x += weights[i] / 6 * waypoint->x;
        point.y += weights[i] / 6 * waypoint->y;
    }
    return point;
}

static void trace(struct route *route, const struct point *waypoints, int count)
{
    route->count = count * SAMPLES_PER_WAYPOINT;
    route->samples[0] = spline_at(waypoints, count, 0);
    route->distances[0] = 0;
    for (int i = 1; i <= route->count; i++) {
        struct point from = route->samples[i - 1], to = spline_at(waypoints, count, i);
        route->samples[i] = to;
        route->distances[i] = route->distances[i - 1] + hypot(to.x - from.x, to.y - from.y);
    }
}

static struct wobble wobble_drawn(struct random *random, double frames_per_wave)
{
    struct wobble wobble;
    for (int i = 0; i < 2; i++) {
        wobble.rates[i] = 2 * M_PI / frames_per_wave * random_between(random, 0.6 + i, 1.0 + i);
        wobble.phases[i] = random_between(random, 0, 2 * M_PI);
    }
    return wobble;
}

static double wobble_at(const struct wobble *wobble, int frame)
{
    return 0.65 * sin(wobble->rates[0] * frame + wobble->phases[0]) +
           0.35 * sin(wobble->rates[1] * frame + wobble->phases[1]);
}

void route_plan(struct route *route, const struct sim_settings *settings)
{
    if (settings->room == SIM_EVERY_ROOM) {
        trace(route, lap, COUNT_OF(lap));
    } else {
        struct point ring[RING_WAYPOINTS];
        struct point centre = rings[settings->room].centre, radius = rings[settings->room].radius;
        for (int i = 0; i < RING_WAYPOINTS; i++) {
            double angle = 2 * M_PI * i / RING_WAYPOINTS;
            ring[i] =
                (struct point){centre.x - radius.x * sin(angle), centre.y + radius.y * cos(angle)};
        }
        trace(route, ring, RING_WAYPOINTS);
    }
    struct random random = random_seeded(settings->seed, ROUTE_STREAM);
    route->direction = settings->reversed ? -1 : 1;
    route->pace = wobble_drawn(&random, 50);
    route->weave = wobble_drawn(&random, 45);
    route->gaze = wobble_drawn(&random, 35);
}

int route_lap_frames(const struct route *route)
{
    return (int)ceil(route->distances[route->count] / METRES_PER_FRAME);
}

static struct point point_at(const struct route *route, double distance)
{
    double length = route->distances[route->count];
    distance *= route->direction;
    distance -= length * floor(distance / length);
    int low = 0;
    for (int high = route->count; high - low > 1;) {
        int middle = (low + high) / 2;
        *(route->distances[middle] <= distance ? &low : &high) = middle;
    }
    struct point from = route->samples[low], to = route->samples[low + 1];
    double share =
        (distance - route->distances[low]) / (route->distances[low + 1] - route->distances[low]);
    return (struct point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

struct pose route_pose(const struct route *route, int frame)
{
    double distance = METRES_PER_FRAME * frame + PACE_METRES * wobble_at(&route->pace, frame);
    struct point here = point_at(route, distance);
    /* Like a driver, it looks a little into each turn. */
    struct point behind = point_at(route, distance - 0.3), ahead = point_at(route, distance + 0.7);
    double course = atan2(ahead.y - behind.y, ahead.x - behind.x);
    double aside = WEAVE_METRES * wobble_at(&route->weave, frame);
    double heading = course + GAZE_RADIANS * wobble_at(&route->gaze, frame);
    return (struct pose){here.x - aside * sin(course), here.y + aside * cos(course),
                         angle_wrap(heading)};
}
