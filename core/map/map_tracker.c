#include "core/map/map_tracker.h"

#include "core/matching/verification.h"

#include <math.h>

/* Inliers of a fix: the fewest that confirm a predicted pose; as many as prove a new one; and as
 * many as make it needless to look further. */
#define CONFIRMING_INLIERS 14
#define PROVING_INLIERS 28
#define SURE_INLIERS 40

/* A rival place with this share of the inliers leaves a fix no evidence. */
#define RIVAL_SHARE 0.75
#define SAME_PLACE_METRES 3.0

/* So does one whose inliers lie in less than this share of the view: a window or a poster may have
 * copies in rooms that were never taught. */
#define LEAST_COVERAGE 0.25
enum { COVERAGE_COLUMNS = 8, COVERAGE_ROWS = 6 };

/* Metres of a fix's standard deviation: at a view distance of 1, growing as its square, since
 * errors in the landmarks' scale count for more; and with SURE_INLIERS, falling as their square. */
#define FAR_VIEW_SIGMA 0.15
#define WEAK_FIX_SIGMA 0.07

/* A verified keyframe is resected only if its inliers, times this, exceed those of the tracked fix.
 */
#define INLIER_MARGIN 1.5

/* A keyframe within this view distance ought to match. */
#define EXPECTED_VIEW 1.0

/* The focal length is tried this much longer or shorter, at every so many fixes, and kept if that
 * gives this many times the inliers. */
#define ZOOM_STEP 1.07
#define ZOOM_GAIN 1.05
enum { FIXES_BETWEEN_TRIES = 10 };

struct finding {
    int inliers; /* 0 if there is no fix */
    double view_distance;
    struct pose_measurement measurement;
};

struct map_tracker *map_tracker_new(const struct site_map *map, const struct kernels *kernels,
                                    struct arena *arena)
{
    struct map_tracker *tracker = arena_take(arena, 1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->map = map;
    map_search_init(&tracker->search, map, kernels, arena);
    tracker->camera = map->camera;
    tracker->zoom_step = ZOOM_STEP;
    navigator_init(&tracker->navigator, kernels, &tracker->camera);
    map_tracker_reset(tracker);
    return arena->failed ? NULL : tracker;
}

void map_tracker_reset(struct map_tracker *tracker)
{
    navigator_reset(&tracker->navigator);
    tracker->search.match_count = 0;
    tracker->verification = (struct verification){0};
    tracker->followed = -1;
}

/* Of the grid's cells that have keypoints, the share that have an inlier. */
static double coverage_of(const struct resection *resection, const struct keypoints *keypoints)
{
    uint64_t cells[MAX_KEYPOINTS] = {0}, occupied = 0, covered = 0;
    for (int k = 0; k < keypoint_count(keypoints); k++) {
        const int cell = grid_cell((float)keypoints->positions[k].x / POSITION_STEPS,
                                   (float)keypoints->positions[k].y / POSITION_STEPS,
                                   COVERAGE_COLUMNS, COVERAGE_ROWS);
        cells[k] = UINT64_C(1) << cell;
        occupied |= cells[k];
    }
    for (int i = 0; i < resection->count; i++)
        if (resection->items[i].is_inlier)
            covered |= cells[resection->items[i].now];
    return (double)__builtin_popcountll(covered) / __builtin_popcountll(occupied);
}

/* `rival` is the share of the inliers that the best other place had. */
static struct finding fix_near(struct map_tracker *tracker, const struct keypoints *keypoints,
                               int name, struct pose guess, double rival)
{
    const struct site_map *map = tracker->map;
    struct finding finding = {0};
    struct fix fix =
        map_search_near(&tracker->search, keypoints, name, guess, &finding.view_distance);
    if (fix.landmarks < CONFIRMING_INLIERS)
        return finding;
    const double weakness = (double)SURE_INLIERS / fix.landmarks;
    fix_widen(&fix,
              hypot(FAR_VIEW_SIGMA * finding.view_distance * finding.view_distance,
                    WEAK_FIX_SIGMA * weakness * weakness),
              0);
    const double chance = fmax(CONFIRMING_INLIERS, fix.landmarks * rival / RIVAL_SHARE);
    finding.inliers = fix.landmarks;
    finding.measurement = (struct pose_measurement){
        .map = map->names[name],
        .pose = fix.pose,
        .map_error = {map->quality.position_sigma, map->quality.heading_sigma},
        .is_repeated = tracker->navigator.is_parked,
        .evidence = (fix.landmarks - chance) / (PROVING_INLIERS - CONFIRMING_INLIERS)};
    if (coverage_of(&tracker->search.resection, keypoints) < LEAST_COVERAGE)
        finding.measurement.evidence = fmin(finding.measurement.evidence, 0);
    return finding;
}

/* Another robot's lens may be longer or shorter than the teacher's, which a fix would mistake for
 * standing nearer or further. So the focal length climbs to where most landmarks fit. */
static void try_zoom(struct map_tracker *tracker, const struct keypoints *keypoints, int name,
                     struct pose guess)
{
    struct map_search *search = &tracker->search;
    const int own = map_search_near(search, keypoints, name, guess, &(double){0}).landmarks;
    search->resection.own_lens.focal = tracker->camera.focal * tracker->zoom_step;
    const int tried = map_search_near(search, keypoints, name, guess, &(double){0}).landmarks;
    if (tried >= SURE_INLIERS && tried > ZOOM_GAIN * own) {
        tracker->camera.focal *= tracker->zoom_step;
    } else {
        tracker->zoom_step = 1 / tracker->zoom_step;
        tracker->fixes_to_next_try = FIXES_BETWEEN_TRIES;
    }
    search->resection.own_lens.focal = tracker->camera.focal;
}

static bool is_elsewhere(const struct map_keyframe *a, const struct map_keyframe *b)
{
    return !b->has_pose || a->map != b->map || pose_distance(a->pose, b->pose) > SAME_PLACE_METRES;
}

/* From the best of the keyframes that a search of the whole map has verified. */
static struct finding relocalise(struct map_tracker *tracker, const struct keypoints *keypoints)
{
    struct map_search *search = &tracker->search;
    const struct map_match *best = search->matches;
    const struct map_keyframe *keyframes = tracker->map->keyframes,
                              *own = &keyframes[best->keyframe];
    if (2 * tracker->verification.inliers < CONFIRMING_INLIERS || !own->has_pose)
        return (struct finding){0};
    const struct map_match *other = best + 1, *end = best + search->match_count;
    while (other < end && !is_elsewhere(own, &keyframes[other->keyframe]))
        other++;
    const double rival =
        other < end ? (double)map_search_verify(search, keypoints, other->keyframe).inliers /
                          tracker->verification.inliers
                    : 0;
    const struct pose rough = map_search_from(search, keypoints, best->keyframe).pose.mean;
    return fix_near(tracker, keypoints, own->map, rough, rival);
}

static void search_anywhere(struct map_tracker *tracker, const struct keypoints *keypoints,
                            const struct frame *frame, const float *embedding, int candidates)
{
    struct map_search *search = &tracker->search;
    map_search_anywhere(search, keypoints, embedding, frame->map, tracker->followed, candidates);
    if (search->match_count)
        tracker->verification = map_search_verify(search, keypoints, search->matches->keyframe);
    const bool matched = tracker->verification.inliers >= CONFIRMING_INLIERS;
    tracker->followed = matched ? search->matches->keyframe : -1;
}

void map_tracker_step(struct map_tracker *tracker, const struct sighting *sighting,
                      const struct frame *frame, const float *embedding, int candidates,
                      struct location *location)
{
    struct navigator *navigator = &tracker->navigator;
    const struct keypoints *keypoints = &sighting->view.keypoints;
    struct finding finding = {.view_distance = INFINITY};
    struct uncertain_pose predicted;
    const bool is_located = navigator_predict(navigator, frame, &predicted);
    navigator_begin(navigator, sighting, frame);
    if (sighting->unchanged && navigator->is_parked && navigator->egomotion.has_view) {
        navigator_repeat(navigator, location);
        return;
    }
    tracker->keypoint_count = sighting->usable ? keypoint_count(keypoints) : 0;
    tracker->search.match_count = 0;
    tracker->verification = (struct verification){0};
    if (sighting->usable && is_located) {
        const int name = site_map_name_index(tracker->map, navigator->filter.believed.map);
        if (--tracker->fixes_to_next_try < 0)
            try_zoom(tracker, keypoints, name, predicted.mean);
        finding = fix_near(tracker, keypoints, name, predicted.mean, 0);
    }
    const bool expected = finding.view_distance < EXPECTED_VIEW;
    if (finding.inliers >= SURE_INLIERS) {
        navigator->solved = &tracker->search.resection;
        tracker->followed = -1;
    } else if (sighting->usable) {
        navigator_look_back(navigator);
        search_anywhere(tracker, keypoints, frame, embedding, candidates);
        const bool may_be_better = tracker->verification.inliers * INLIER_MARGIN > finding.inliers;
        const struct finding found = may_be_better ? relocalise(tracker, keypoints) : finding;
        if (found.inliers > finding.inliers) {
            finding = found;
            if (found.inliers >= SURE_INLIERS || !navigator->solved || !is_located)
                navigator->solved = &tracker->search.resection;
        }
    }
    navigator_end(navigator, finding.inliers ? &finding.measurement : NULL, expected, location);
}
