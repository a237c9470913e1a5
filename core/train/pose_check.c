/* Holding the tours' poses against their pictures. A localiser may have been lost for a while, and
 * a map that believed it would repeat its mistake for good. */
#include "core/matching/verification.h"
#include "core/pose/triangulation.h"
#include "core/train/mapping.h"

#include <math.h>
#include <stdlib.h>

/* What the pictures say of the step from one keyframe to the next. */
enum step {
    STEP_UNKNOWN, /* they share too little */
    STEP_AGREES,
    STEP_DISAGREES,
    STEP_JUMPS, /* they show one place, and the poses two */
};

enum { FEWEST_MATCHES = 30, VOTING_REACH = 3, MOST_REVISITS = 256, FEWEST_REVISITS = 16 };
#define JUMP_METRES 1.0
#define JUMP_OVER_NEIGHBOURS 3.0
/* Radians. The course of a step shorter than the typical one may be off by more. */
#define LARGEST_TURN_ERROR 0.1
#define LARGEST_COURSE_ERROR 0.5
/* Metres. */
#define TYPICAL_STEP 0.3
#define SHORTEST_STEP 0.01
#define NEAREST_LANDMARK 0.25

/* What a good localiser achieves from one day to the next. Passes of one tour may agree better. */
#define USUAL_POSITION_SIGMA 0.15f
#define USUAL_HEADING_SIGMA 0.03f
#define SECOND_PASS_SECONDS 20.0

static double step_length(const struct mapping *mapping, int from)
{
    const struct map_keyframe *keyframes = mapping->map->keyframes;
    return mapping_joins(mapping, from, from + 1)
               ? pose_distance(keyframes[from].pose, keyframes[from + 1].pose)
               : 0;
}

/* Keyframes far apart in time are apart because others covered the frames between them. */
static bool jumps(const struct mapping *mapping, int from)
{
    const struct frame *frames = mapping->trainer->corpus->tour->frames;
    const double usual = MIN(step_length(mapping, from - 1), step_length(mapping, from + 1));
    for (int frame = mapping->frames[from] + 1; frame <= mapping->frames[from + 1]; frame++)
        if (frames[frame].has_pose && frames[frame - 1].has_pose &&
            pose_distance(frames[frame - 1].pose, frames[frame].pose) >
                MAX(JUMP_METRES, JUMP_OVER_NEIGHBOURS * usual))
            return true;
    return false;
}

/* The pictures give the turn and the direction of travel. They give no distance, but a pose that
 * has frozen could explain their parallax only by landmarks on the lens. */
static bool bears_out(const struct resection *resection, struct pose from, struct pose given,
                      struct pose seen)
{
    const struct camera_model *camera = resection->camera;
    from = camera_model_centre(camera, from);
    given = pose_between(from, camera_model_centre(camera, given));
    seen = pose_between(from, camera_model_centre(camera, seen));
    const double given_metres = hypot(given.x, given.y), seen_metres = hypot(seen.x, seen.y) + 1e-9;
    const double scale = given_metres / seen_metres;
    int plausible = 0;
    for (int i = 0; i < resection->count; i++)
        plausible += resection->items[i].is_inlier &&
                     resection->items[i].posterior.mean * seen_metres * NEAREST_LANDMARK <
                         MAX(given_metres, SHORTEST_STEP);
    return 2 * plausible >= resection->count &&
           fabs(angle_wrap(seen.heading - given.heading)) < LARGEST_TURN_ERROR &&
           hypot(scale * seen.x - given.x, scale * seen.y - given.y) <
               LARGEST_COURSE_ERROR * MAX(given_metres, TYPICAL_STEP);
}

struct checking {
    const struct mapping *mapping;
    enum step *steps;
};

static bool check_step(void *context, size_t index, int thread, struct error *error)
{
    (void)thread, (void)error;
    const struct checking *job = context;
    const struct site_map *map = job->mapping->map;
    const int from = index;
    if (!mapping_joins(job->mapping, from, from + 1))
        return true;
    const struct posed_view then = {map->keyframes[from].pose, &map->keypoints[from], NULL};
    struct matches matches;
    matches_find(job->mapping->trainer->corpus->kernels.hamming, then.keypoints,
                 &map->keypoints[from + 1], &matches);
    if (matches_verify(&matches).inliers < FEWEST_MATCHES)
        return true;
    struct resection resection;
    resection_start(&resection, &map->camera);
    resection_add(&resection, &then, &map->keypoints[from + 1], &matches);
    const struct uncertain_pose given = nearby_pose_prior(then.pose, map->keyframes[from + 1].pose);
    const struct fix fix = resection_solve(&resection, &given);
    const bool agrees = bears_out(&resection, then.pose, given.mean, fix.pose.mean);
    job->steps[from] = jumps(job->mapping, from) ? STEP_JUMPS
                       : agrees                  ? STEP_AGREES
                                                 : STEP_DISAGREES;
    return true;
}

static bool is_outvoted(const enum step *steps, int count, int keyframe)
{
    int balance = 0;
    for (int k = MAX(keyframe - VOTING_REACH, 0); k < MIN(keyframe + VOTING_REACH, count); k++)
        balance += (steps[k] == STEP_AGREES) - (steps[k] > STEP_AGREES);
    return balance < 0;
}

/* One side of a jump is wrong, and the shorter is taken to be; unless the jump ends a stretch that
 * is rejected already, as when a localiser wakes up. */
static void reject_jumped(const struct mapping *mapping, const enum step *steps, bool *rejected)
{
    const int count = mapping->map->keyframe_count;
    for (int first = 0, before = 0, k = 0; k < count; k++) {
        if (steps[k] != STEP_JUMPS && mapping_joins(mapping, k, k + 1))
            continue;
        const int length = k + 1 - first, shorter = MIN(length, before);
        const int start = length < before ? first : first - before;
        for (int r = start; r < start + shorter; r++)
            rejected[r] = true;
        before = steps[k] == STEP_JUMPS && !is_outvoted(steps, count, k - 1) &&
                         !is_outvoted(steps, count, k + 2)
                     ? length
                     : 0;
        first = k + 1;
    }
}

bool mapping_reject_poses(const struct mapping *mapping, struct error *error)
{
    const struct trainer *trainer = mapping->trainer;
    const int count = mapping->map->keyframe_count;
    struct checking job = {mapping, arena_take(trainer->arena, count, sizeof *job.steps)};
    bool *rejected = arena_take(trainer->arena, count, sizeof *rejected);
    if (!arena_check(trainer->arena, error) ||
        !parallel_for(count, check_step, &job, trainer->corpus->progress, "Checking the poses",
                      error))
        return false;
    reject_jumped(mapping, job.steps, rejected);
    for (int k = 0; k < count; k++)
        if (rejected[k] || is_outvoted(job.steps, count, k))
            mapping->map->keyframes[k].has_pose = false;
    return true;
}

/* The nearest keyframe of another pass, or -1. */
static int find_revisit(const struct mapping *mapping, int keyframe)
{
    const struct site_map *map = mapping->map;
    const struct frame *frames = mapping->trainer->corpus->tour->frames;
    const struct frame *own = &frames[mapping->frames[keyframe]];
    int nearest = -1;
    double least = 1.5;
    for (int k = 0; k < map->keyframe_count; k++) {
        const struct frame *other = &frames[mapping->frames[k]];
        const double distance = site_map_view_distance(map, k, map->keyframes[keyframe].pose);
        if (distance < least && map->keyframes[k].has_pose &&
            map->keyframes[k].map == map->keyframes[keyframe].map &&
            (other->recording != own->recording ||
             fabs(other->seconds - own->seconds) > SECOND_PASS_SECONDS)) {
            least = distance;
            nearest = k;
        }
    }
    return nearest;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Nine in ten errors lie within `sigmas` standard deviations. */
static float robust_sigma(float *errors, int count, float sigmas, float usual)
{
    if (count < FEWEST_REVISITS)
        return usual;
    qsort(errors, count, sizeof *errors, compare_floats);
    return MAX(errors[count * 9 / 10] / sigmas, usual);
}

void mapping_measure_error(const struct mapping *mapping)
{
    struct site_map *map = mapping->map;
    float metres[MOST_REVISITS], radians[MOST_REVISITS];
    int count = 0;
    for (int k = 0; k < map->keyframe_count; k += (map->keyframe_count - 1) / MOST_REVISITS + 1) {
        const int other = map->keyframes[k].has_pose ? find_revisit(mapping, k) : -1;
        if (other < 0)
            continue;
        struct matches matches;
        struct resection resection;
        matches_find(mapping->trainer->corpus->kernels.hamming, &map->keypoints[other],
                     &map->keypoints[k], &matches);
        resection_start(&resection, &map->camera);
        site_map_add_landmarks(map, other, &map->keypoints[k], &matches, &resection);
        const struct pose given = map->keyframes[k].pose;
        const struct fix fix = resection_solve_near(&resection, given);
        metres[count] = pose_distance(fix.pose.mean, given);
        radians[count] = fabs(angle_wrap(fix.pose.mean.heading - given.heading));
        count += fix.landmarks >= FEWEST_MATCHES;
    }
    map->quality.position_sigma = robust_sigma(metres, count, 2.15f, USUAL_POSITION_SIGMA);
    map->quality.heading_sigma = robust_sigma(radians, count, 1.64f, USUAL_HEADING_SIGMA);
}
