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

/* What fails to match is evidence against. A look-alike aisle has as many
 * inliers as a true place seen from afar. But they cover less of the view, and fewer of the matches
 * fit. Agreement = coverage × (inliers / matches)² × exp(view distance), since a true place's falls
 * with the distance. The first value is no evidence, and the second proves a new pose. */
#define CHANCE_AGREEMENT 0.15
#define PROVING_AGREEMENT 0.3

/* A fix whose inliers lie in less than this share of the view has no evidence, however well they
 * fit: a window or a poster may have exact copies in rooms that were never taught. */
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

/* The keyframes that a step matches when it searches the whole map. */
enum { CANDIDATES = 5 };

/* Standard deviations of the log of the focal length: before any fix; the least, so that it keeps
 * adapting; and the error that one fix's landmarks share. The first is tight, since in front of a
 * flat wall nothing else tells a zoom from a step. */
#define FIRST_ZOOM_SIGMA 0.1
#define LEAST_ZOOM_SIGMA 0.01
#define SHARED_ZOOM_SIGMA 0.1

struct finding {
    int inliers; /* 0 if there is no fix */
    double view_distance;
    struct pose_measurement measurement;
    struct zoom zoom;
};

struct map_tracker *map_tracker_new(const struct site_map *map, const struct kernels *kernels,
                                    struct arena *arena)
{
    struct map_tracker *tracker = arena_take(arena, 1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->map = map;
    map_search_init(&tracker->search, map, kernels, arena);
    navigator_init(&tracker->navigator, kernels, &tracker->camera);
    map_tracker_reset(tracker);
    return arena->failed ? NULL : tracker;
}

static void set_lens(struct map_tracker *tracker, double focal, double zoom_variance)
{
    tracker->search.resection.own_lens.focal = tracker->camera.focal = focal;
    tracker->search.zoom_variance = zoom_variance;
}

void map_tracker_reset(struct map_tracker *tracker)
{
    tracker->camera = tracker->map->camera;
    set_lens(tracker, tracker->camera.focal, FIRST_ZOOM_SIGMA * FIRST_ZOOM_SIGMA);
    navigator_reset(&tracker->navigator);
    tracker->search.match_count = 0;
    tracker->verification = (struct verification){0};
    tracker->followed = -1;
}

/* Coverage is the share, of the grid's cells that have keypoints, that have an inlier. */
static double agreement_of(const struct resection *resection, const struct keypoints *keypoints,
                           double view_distance)
{
    uint64_t cells[MAX_KEYPOINTS] = {0}, occupied = 0, covered = 0;
    for (int k = 0; k < keypoint_count(keypoints); k++) {
        const int cell = grid_cell((float)keypoints->positions[k].x / POSITION_STEPS,
                                   (float)keypoints->positions[k].y / POSITION_STEPS,
                                   COVERAGE_COLUMNS, COVERAGE_ROWS);
        cells[k] = UINT64_C(1) << cell;
        occupied |= cells[k];
    }
    double share = 0;
    for (int i = 0; i < resection->count; i++)
        if (resection->items[i].is_inlier) {
            covered |= cells[resection->items[i].now];
            share += 1.0 / resection->count;
        }
    const double coverage = (double)__builtin_popcountll(covered) / __builtin_popcountll(occupied);
    const double agreement = coverage * share * share * exp(view_distance);
    return coverage < LEAST_COVERAGE ? fmin(agreement, CHANCE_AGREEMENT) : agreement;
}

static bool is_same_view(const struct navigator *navigator)
{
    return navigator->is_parked || navigator->sighting->motion == MOTION_NONE;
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
    const double agreement =
        agreement_of(&tracker->search.resection, keypoints, finding.view_distance);
    finding.inliers = fix.landmarks;
    finding.zoom = fix.zoom;
    finding.measurement = (struct pose_measurement){
        .map = map->names[name],
        .pose = fix.pose,
        .map_error = {map->quality.position_sigma, map->quality.heading_sigma},
        .is_repeated = is_same_view(&tracker->navigator),
        .evidence =
            fmin((fix.landmarks - chance) / (PROVING_INLIERS - CONFIRMING_INLIERS),
                 log(agreement / CHANCE_AGREEMENT) / log(PROVING_AGREEMENT / CHANCE_AGREEMENT))};
    return finding;
}

/* Another robot's lens may be longer or shorter than the teacher's, which would pass for standing
 * nearer or further. So each fix solves for the zoom too, with what earlier ones found as its
 * prior. This is a Kalman update with the shared error added to the measurement's
 * variance. */
static void learn_zoom(struct map_tracker *tracker, struct zoom found)
{
    const double prior = tracker->search.zoom_variance, gain = 1 - found.variance / prior;
    const double trust = 1 / (1 + gain * SHARED_ZOOM_SIGMA * SHARED_ZOOM_SIGMA / prior);
    set_lens(tracker, tracker->camera.focal * exp(trust * found.mean),
             fmax((1 - trust * gain) * prior, LEAST_ZOOM_SIGMA * LEAST_ZOOM_SIGMA));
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

/* Returns the keyframe that matches best, or -1 if none does well. */
static int search_anywhere(struct map_tracker *tracker, const struct keypoints *keypoints,
                           const struct frame *frame, const float *embedding, int followed,
                           int candidates)
{
    struct map_search *search = &tracker->search;
    map_search_anywhere(search, keypoints, embedding, frame->map, followed, candidates);
    if (search->match_count)
        tracker->verification = map_search_verify(search, keypoints, search->matches->keyframe);
    return tracker->verification.inliers >= CONFIRMING_INLIERS ? search->matches->keyframe : -1;
}

void map_tracker_search_widely(struct map_tracker *tracker, const struct sighting *sighting,
                               const struct frame *frame, const float *embedding)
{
    if (sighting->usable)
        search_anywhere(tracker, &sighting->view.keypoints, frame, embedding, -1, MAX_CANDIDATES);
}

void map_tracker_step(struct map_tracker *tracker, const struct sighting *sighting,
                      const struct frame *frame, const float *embedding, struct location *location)
{
    struct navigator *navigator = &tracker->navigator;
    const struct keypoints *keypoints = &sighting->view.keypoints;
    struct finding finding = {.view_distance = INFINITY};
    struct uncertain_pose predicted;
    const bool is_located = navigator_predict(navigator, frame, &predicted);
    navigator_begin(navigator, sighting, frame);
    if (sighting->unchanged && navigator->is_parked && !navigator->is_hidden &&
        navigator->egomotion.has_view) {
        navigator_repeat(navigator, location);
        return;
    }
    tracker->keypoint_count = sighting->usable ? keypoint_count(keypoints) : 0;
    tracker->search.match_count = 0;
    tracker->verification = (struct verification){0};
    if (sighting->usable && is_located) {
        const int name = site_map_name_index(tracker->map, navigator->filter.believed.map);
        finding = fix_near(tracker, keypoints, name, predicted.mean, 0);
    }
    const bool expected = finding.view_distance < EXPECTED_VIEW;
    if (finding.inliers >= SURE_INLIERS) {
        navigator->solved = &tracker->search.resection;
        tracker->followed = -1;
    } else if (sighting->usable) {
        navigator_look_back(navigator);
        tracker->followed =
            search_anywhere(tracker, keypoints, frame, embedding, tracker->followed, CANDIDATES);
        const bool may_be_better = tracker->verification.inliers * INLIER_MARGIN > finding.inliers;
        const struct finding found = may_be_better ? relocalise(tracker, keypoints) : finding;
        if (found.inliers > finding.inliers) {
            finding = found;
            if (found.inliers >= SURE_INLIERS || !navigator->solved || !is_located)
                navigator->solved = &tracker->search.resection;
        }
    }
    if (finding.measurement.evidence >= 1 && !finding.measurement.is_repeated)
        learn_zoom(tracker, finding.zoom);
    navigator_end(navigator, finding.inliers ? &finding.measurement : NULL, expected, location);
}
