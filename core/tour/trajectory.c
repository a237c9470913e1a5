#include "core/tour/trajectory.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/csv_scan.h"
#include "core/tour/times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_GAP_SECONDS 1.0
#define SAME_TIME_SECONDS 1e-5
#define MAX_NUMBER 1e19 /* nanoseconds since 1970 fit */

struct waypoint {
    double time;
    struct pose pose;   /* heading along the z axis, which is ahead in a camera's frame */
    double x_heading;   /* along the x axis, which is ahead in a robot's frame, where z is up */
    double z_steepness; /* from 0, level, to 1 */
};

static bool parse_numbers(char *line, double *numbers, int count)
{
    char *rest;
    for (int i = 0; i < count; i++) {
        const char *word = strtok_r(i ? NULL : line, " \t,", &rest);
        if (!word || !number_parse(word, &numbers[i]) || fabs(numbers[i]) > MAX_NUMBER)
            return false;
    }
    return true;
}

/* The axes are the first and the third column of the quaternion's rotation matrix. */
static struct waypoint from_quaternion(const double *numbers, double w, const double *vector)
{
    const double x = vector[0], y = vector[1], z = vector[2];
    return (struct waypoint){
        .time = numbers[0] * time_unit_by_size(numbers[0]),
        .pose = {numbers[1], numbers[2], atan2(y * z - w * x, x * z + w * y)},
        .x_heading = atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z),
        .z_steepness = fabs(w * w - x * x - y * y + z * z),
    };
}

/* The first camera's z is the map's x, and its -x the map's y. */
static struct waypoint from_matrix(const double *matrix, int frame)
{
    return (struct waypoint){frame,
                             .pose = {matrix[11], -matrix[3], atan2(-matrix[2], matrix[10])}};
}

static bool add_line(struct trajectory *trajectory, char *line, enum trajectory_format format,
                     struct error *error)
{
    double numbers[12];
    const int wanted = format == TRAJECTORY_KITTI ? 12 : 8;
    if (!parse_numbers(line, numbers, wanted))
        return fail(error, "expected a pose of %d numbers", wanted);
    if (!array_grow(&trajectory->waypoints, trajectory->count, sizeof(struct waypoint), error))
        return false;
    struct waypoint *added = &trajectory->waypoints[trajectory->count];
    *added = format == TRAJECTORY_KITTI ? from_matrix(numbers, trajectory->count)
             : format == TRAJECTORY_TUM ? from_quaternion(numbers, numbers[7], numbers + 4)
                                        : from_quaternion(numbers, numbers[4], numbers + 5);
    if (format == TRAJECTORY_EUROC)
        added->time = numbers[0] * 1e-9;
    trajectory->count++;
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const double first = ((const struct waypoint *)a)->time,
                 second = ((const struct waypoint *)b)->time;
    return (first > second) - (first < second);
}

bool trajectory_read(struct trajectory *trajectory, const char *path, enum trajectory_format format,
                     struct error *error)
{
    *trajectory = (struct trajectory){0};
    char *text = csv_read_text(path, error), *rest = text;
    bool ok = text;
    int number = 0;
    for (char *line; ok && (line = list_next_line(&rest, &number));)
        ok = add_line(trajectory, line, format, error) ||
             fail(error, "%s:%d: %s", path, number, error->message);
    free(text);
    double steepness = 0;
    for (int i = 0; i < trajectory->count; i++)
        steepness += trajectory->waypoints[i].z_steepness / trajectory->count;
    for (int i = 0; steepness > M_SQRT1_2 && i < trajectory->count; i++)
        trajectory->waypoints[i].pose.heading = trajectory->waypoints[i].x_heading;
    if (trajectory->count)
        qsort(trajectory->waypoints, trajectory->count, sizeof(struct waypoint), compare_times);
    return ok;
}

bool trajectory_at(const struct trajectory *trajectory, double time, struct pose *pose)
{
    int next = 0;
    for (int end = trajectory->count; next < end;) {
        const int middle = (next + end) / 2;
        if (trajectory->waypoints[middle].time < time - SAME_TIME_SECONDS)
            next = middle + 1;
        else
            end = middle;
    }
    if (next == trajectory->count)
        return false;
    const struct waypoint *to = &trajectory->waypoints[next], *from = next ? to - 1 : to;
    if (to->time <= time + SAME_TIME_SECONDS) {
        *pose = to->pose;
        return true;
    }
    if (from == to || to->time - from->time > LONGEST_GAP_SECONDS)
        return false;
    const double share = (time - from->time) / (to->time - from->time);
    const struct pose step = pose_between(from->pose, to->pose);
    *pose = pose_compose(from->pose,
                         (struct pose){share * step.x, share * step.y, share * step.heading});
    return true;
}
