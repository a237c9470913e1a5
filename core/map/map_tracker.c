#include "core/map/map_tracker.h"

#include <math.h>
#include <string.h>

/* Inliers of a fix: the fewest that confirm a predicted pose, and as many as prove a new one. */
#define CONFIRMING_INLIERS 16
#define PROVING_INLIERS 32
#define SURE_INLIERS 25
/* A rival place with this share of the inliers leaves a fix no evidence. */
#define RIVAL_SHARE 0.75
#define SAME_PLACE_METRES 3.0
#define CANDIDATES 3

/* Landmarks share their keyframe's errors, so a fix is this many times less sure than it says. */
#define FIX_SIGMA_FACTOR 2.0

/* The position's standard deviation at which the robot is lost. */
#define LOST_METRES_BY_CAMERA 0.45
#define LOST_METRES_BY_ODOMETRY 2.0

#define EXPECTED_VIEW 1.0
#define DOUBT_PER_METRE 0.3

struct map_tracker *map_tracker_new(const struct site_map *map, const struct kernels *kernels,
                                    struct arena *arena)
{
    struct map_tracker *tracker = arena_take(arena, 1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->map = map;
    map_search_init(&tracker->search, map, kernels, arena);
    resection_start(&tracker->visual_odometry, &map->camera);
    map_tracker_reset(tracker);
    return arena->failed ? NULL : tracker;
}

void map_tracker_reset(struct map_tracker *tracker)
{
    tracker->egomotion.has_previous = tracker->egomotion.has_view = false;
    tracker->egomotion.velocity = (struct pose){0};
    tracker->filter = (struct pose_filter){0};
    tracker->followed = -1;
}

static int name_index(const struct site_map *map, const char *name)
{
    int index = 0;
    while (strcmp(map->names[index], name) != 0)
        index++;
    return index;
}

static struct pose_measurement measurement_of(const struct site_map *map, int name, struct fix fix,
                                              int rival_inliers)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            fix.pose.covariance[i][j] *= FIX_SIGMA_FACTOR * FIX_SIGMA_FACTOR;
    const double chance = fmax(CONFIRMING_INLIERS, rival_inliers / RIVAL_SHARE);
    return (struct pose_measurement){.map = map->names[name],
                                     .pose = fix.pose,
                                     .position_sigma = map->quality.position_sigma,
                                     .heading_sigma = map->quality.heading_sigma,
                                     .evidence = (fix.inliers - chance) /
                                                 (PROVING_INLIERS - CONFIRMING_INLIERS)};
}

struct finding {
    int inliers; /* 0 if there is no fix */
    struct pose_measurement measurement;
};

static struct finding track(struct map_tracker *tracker, const struct keypoints *keypoints,
                            const struct hypothesis *hypothesis, const struct step *step,
                            double *nearest)
{
    const int name = name_index(tracker->map, hypothesis->map);
    const struct fix fix =
        map_search_near(&tracker->search, keypoints, name,
                        pose_compose(hypothesis->pose.mean, step->motion.mean), nearest);
    return (struct finding){fix.inliers >= CONFIRMING_INLIERS ? fix.inliers : 0,
                            measurement_of(tracker->map, name, fix, 0)};
}

static bool is_elsewhere(const struct map_keyframe *a, const struct map_keyframe *b)
{
    return !b->has_pose || a->map != b->map || pose_distance(a->pose, b->pose) > SAME_PLACE_METRES;
}

static struct finding relocalise(struct map_tracker *tracker, const struct keypoints *keypoints)
{
    struct map_search *search = &tracker->search;
    const struct map_match *best = search->matches;
    const struct map_keyframe *keyframe = &tracker->map->keyframes[best->keyframe];
    if (!search->match_count || best->verification.inliers < 6 || !keyframe->has_pose)
        return (struct finding){0};
    struct fix fix = map_search_from(search, keypoints, best->keyframe);
    if (fix.inliers >= CONFIRMING_INLIERS / 2)
        fix = map_search_near(search, keypoints, keyframe->map, fix.pose.mean, &(double){0});
    int rival = 0;
    for (const struct map_match *other = best + search->match_count - 1; other > best; other--)
        if (is_elsewhere(keyframe, &tracker->map->keyframes[other->keyframe]))
            rival = fix.inliers * other->verification.inliers / best->verification.inliers;
    return (struct finding){fix.inliers >= CONFIRMING_INLIERS ? fix.inliers : 0,
                            measurement_of(tracker->map, keyframe->map, fix, rival)};
}

void map_tracker_step(struct map_tracker *tracker, const struct sighting *sighting,
                      const struct frame *frame, const float *embedding, struct location *location)
{
    struct egomotion *egomotion = &tracker->egomotion;
    struct pose_filter *filter = &tracker->filter;
    if (egomotion->has_previous && frame_is_cut(&egomotion->previous, frame))
        map_tracker_reset(tracker);
    pose_filter_enter_map(filter, frame->map);
    const struct keypoints *keypoints = sighting->usable ? &sighting->view.keypoints : NULL;
    struct step step = egomotion_predict(egomotion, frame);
    struct finding finding = {0};
    const struct resection *solved = NULL;
    double nearest = INFINITY;
    bool continues = true;
    tracker->search.match_count = 0;
    if (keypoints && filter->believed.exists)
        finding = track(tracker, keypoints, &filter->believed, &step, &nearest);
    if (finding.inliers)
        solved = &tracker->search.resection;
    if (keypoints && finding.inliers < SURE_INLIERS) {
        if (egomotion->has_view && (filter->believed.exists || filter->challenger.exists)) {
            continues = egomotion_observe(egomotion, tracker->search.kernels,
                                          &tracker->visual_odometry, keypoints, &step);
            solved = continues ? &tracker->visual_odometry : NULL;
        }
        map_search_anywhere(&tracker->search, keypoints, embedding, frame->map, tracker->followed,
                            CANDIDATES);
        const struct finding found = relocalise(tracker, keypoints);
        if (found.inliers > finding.inliers)
            finding = found, solved = &tracker->search.resection;
    }
    pose_filter_move(filter, &step.motion,
                     step.by_odometry ? LOST_METRES_BY_ODOMETRY : LOST_METRES_BY_CAMERA);
    struct pose correction = {0};
    finding.measurement.seconds = frame->seconds;
    if (!finding.inliers || !hypothesis_explains(&filter->believed, &finding.measurement)) {
        const double metres = hypot(step.motion.mean.x, step.motion.mean.y);
        double doubt = keypoints && nearest < EXPECTED_VIEW ? DOUBT_PER_METRE * metres : 0;
        if (!continues)
            doubt += step.by_odometry ? 0.5 : 1;
        filter->doubt += doubt;
        filter->believed.exists &= filter->doubt < 1;
        if (!finding.inliers)
            pose_filter_miss(filter, 0);
    }
    if (finding.inliers)
        correction = pose_filter_measure(filter, &finding.measurement);
    egomotion_learn(egomotion, &step, correction);
    egomotion_advance(egomotion, frame, keypoints, solved);
    pose_filter_report(filter, tracker->map->quality.position_sigma,
                       tracker->map->quality.heading_sigma, frame->seconds, location);
}
