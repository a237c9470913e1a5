/* Each view is compared with the anchor, so that slow motion adds up and noise does not. People
 * passing a parked robot hide part of the anchor, but what remains of it has not moved.
 *
 * Someone who lingers close by, and sways, moves the view as travel does. But travel leaves each
 * scene behind, so there is no move while the scene that covers the anchor stays in view.
 *
 * A robot that sees its own bumper also has a part that never moves. It is told apart by staying
 * put over many moves, and is then ignored. */
#include "core/motion/motion_detector.h"

#include "core/base/numbers.h"

#include <math.h>

#define STILL_PIXELS 1.5f /* a keypoint that moved less has not moved */
#define STEP_PIXELS 6.0f  /* the mean flow that makes a new view */
/* A scene is left once it has moved or grown this much, or less than this share of it is seen. */
#define SCENE_PIXELS 40.0f
#define SCENE_ZOOM 0.12f
#define SCENE_SHARE 0.5f
#define STILL_SHARE 0.2f /* of the cells with keypoints, to stand whatever the others do */
#define REST_SECONDS 1.0 /* of standing, after which the robot is presumed to stay */
/* How long a resting robot's view may be partly, or wholly, changed before that counts. */
#define CHANGED_SECONDS 10.0
#define HIDDEN_SECONDS 3.0
/* One move counts for at most this much travel, so the recent past spans many views at any speed.
 */
#define MAX_STEP_SECONDS 1.0

enum {
    MIN_STILL_CELLS = 5,
    WIDE_CELLS = 5,
    MIN_MOVING_KEYPOINTS = 12,
    MAX_SCENE_MOVES = 12,
    FIXED_AFTER_MOVES = 8,
    MAX_FIXEDNESS = 12
};

struct comparison {
    bool occupied[CELL_COUNT], still[CELL_COUNT];
    int occupied_cells, still_cells; /* fixed ones aside */
    struct verification moving;      /* of the other matches */
};

static bool is_fixed(const struct motion_detector *detector, int cell)
{
    return detector->fixedness[cell] >= FIXED_AFTER_MOVES;
}

static int cell_of(struct position position)
{
    return cell_at((float)position.x / POSITION_STEPS, (float)position.y / POSITION_STEPS);
}

static struct comparison compare(const struct motion_detector *detector,
                                 const struct keypoints *then, const struct keypoints *now)
{
    struct comparison result = {0};
    struct matches matches;
    bool moved[MAX_KEYPOINTS];
    matches_find(detector->hamming, then, now, &matches);
    for (int i = 0; i < matches.count; i++) {
        moved[i] = hypotf(matches.dx[i], matches.dy[i]) > STILL_PIXELS;
        result.still[cell_at(matches.x[i], matches.y[i])] |= !moved[i];
    }
    for (int i = 0; i < keypoint_count(then); i++)
        result.occupied[cell_of(then->positions[i])] = true;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        result.occupied_cells += result.occupied[cell] && !is_fixed(detector, cell);
        result.still_cells += result.still[cell] && !is_fixed(detector, cell);
    }
    matches_keep(&matches, moved);
    result.moving = matches_verify(&matches);
    return result;
}

static void learn_fixed_cells(struct motion_detector *detector, const struct comparison *comparison)
{
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        int change = comparison->still[cell] ? 1 : comparison->occupied[cell] ? -2 : 0;
        detector->fixedness[cell] = CLAMP(detector->fixedness[cell] + change, 0, MAX_FIXEDNESS);
    }
}

/* Part of the robot lies along one edge of the view. What stands still all over is the world. */
static bool is_widely_still(const struct motion_detector *detector,
                            const struct comparison *comparison)
{
    unsigned rows = 0, columns = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (comparison->still[cell] && !is_fixed(detector, cell)) {
            rows |= 1u << cell / CELLS_ACROSS;
            columns |= 1u << cell % CELLS_ACROSS;
        }
    }
    return __builtin_popcount(rows) >= WIDE_CELLS && __builtin_popcount(columns) >= WIDE_CELLS;
}

static enum motion stay(struct motion_detector *detector)
{
    detector->unclear_seconds = 0;
    detector->resting |= detector->standing_seconds >= REST_SECONDS;
    return MOTION_NONE;
}

static bool shows_standing(const struct motion_detector *detector, const struct comparison *change)
{
    return is_widely_still(detector, change) && change->still_cells >= change->moving.cells &&
           change->still_cells >= STILL_SHARE * change->occupied_cells;
}

static bool is_flowing(const struct comparison *change)
{
    return change->moving.inliers >= MIN_MOVING_KEYPOINTS;
}

static bool shows_no_step(const struct motion_detector *detector, const struct comparison *change)
{
    return shows_standing(detector, change) ||
           (is_flowing(change) && change->moving.flow < STEP_PIXELS);
}

/* Returns false once the scene is left. The far end of an aisle, or someone who walks ahead, stays
 * in view of a driving robot too, but fills little of it. */
static bool follow_scene(struct motion_detector *detector, const struct keypoints *keypoints)
{
    struct comparison change = compare(detector, &detector->scene.keypoints, keypoints);
    if (change.still_cells + change.moving.cells < MAX(SCENE_SHARE * change.occupied_cells, 1) ||
        (!shows_standing(detector, &change) &&
         (change.moving.flow >= SCENE_PIXELS || fabsf(change.moving.zoom) >= SCENE_ZOOM)))
        return false;
    detector->scene.has_drifted = !shows_no_step(detector, &change);
    return true;
}

static void start_scene(struct motion_detector *detector, const struct keypoints *keypoints)
{
    detector->scene = (struct scene){.keypoints = *keypoints};
}

static enum motion stay_covered(struct motion_detector *detector)
{
    detector->is_covered = detector->resting = true;
    return stay(detector);
}

/* Many moves within one scene are those of someone who was there when the robot stopped. */
static enum motion judge_flow(struct motion_detector *detector, const struct keypoints *keypoints)
{
    if (detector->is_covered || !follow_scene(detector, keypoints))
        start_scene(detector, keypoints);
    if (detector->scene.moves < MAX_SCENE_MOVES) {
        detector->scene.moves++;
        return MOTION_MOVED;
    }
    return stay_covered(detector);
}

static bool is_steady(const struct motion_detector *detector, const struct keypoints *keypoints)
{
    struct comparison latest = compare(detector, &detector->previous, keypoints);
    return !is_flowing(&latest) && is_widely_still(detector, &latest);
}

/* A robot that was carried off may be driving already, and should be told where. */
static enum motion judge_kept_scene(struct motion_detector *detector,
                                    const struct keypoints *keypoints,
                                    const struct comparison *change)
{
    stay(detector);
    bool may_be_driving = change->still_cells < MIN_STILL_CELLS && detector->scene.has_drifted &&
                          !is_steady(detector, keypoints);
    return may_be_driving ? MOTION_UNCLEAR : MOTION_NONE;
}

/* The first view to hide a resting robot's anchor may be anything. After that only a change of
 * light passes, which loses a scene without moving it. */
static bool is_new_cover(const struct motion_detector *detector, const struct keypoints *keypoints,
                         bool is_hidden)
{
    if (!detector->resting)
        return !is_hidden && is_steady(detector, keypoints);
    return !detector->is_covered ||
           (!detector->scene.has_drifted && is_steady(detector, keypoints));
}

/* Little of the anchor is left where it was, and nothing shows where the rest went. */
static enum motion judge_changed_view(struct motion_detector *detector,
                                      const struct keypoints *keypoints,
                                      const struct comparison *change, double elapsed)
{
    detector->unclear_seconds += elapsed;
    bool is_hidden = change->still_cells < MIN_STILL_CELLS;
    double patience = is_hidden ? HIDDEN_SECONDS : CHANGED_SECONDS;
    if (!detector->resting)
        patience = is_hidden ? 0 : REST_SECONDS;
    if (patience > 0 && detector->unclear_seconds <= patience)
        return is_hidden ? MOTION_UNCLEAR : MOTION_NONE;

    bool stays = is_new_cover(detector, keypoints, is_hidden);
    start_scene(detector, keypoints);
    return stays ? stay_covered(detector) : MOTION_MOVED;
}

static enum motion judge(struct motion_detector *detector, const struct keypoints *keypoints,
                         const struct comparison *change, double elapsed)
{
    if (shows_no_step(detector, change)) {
        detector->is_covered = false;
        return stay(detector);
    }
    if (detector->is_covered && follow_scene(detector, keypoints))
        return judge_kept_scene(detector, keypoints, change);
    return is_flowing(change) ? judge_flow(detector, keypoints)
                              : judge_changed_view(detector, keypoints, change, elapsed);
}

enum motion motion_detector_step(struct motion_detector *detector,
                                 const struct keypoints *keypoints, double elapsed)
{
    detector->standing_seconds += elapsed;
    struct comparison change = compare(detector, &detector->anchor, keypoints);
    enum motion motion = judge(detector, keypoints, &change, elapsed);
    if (motion == MOTION_MOVED) {
        learn_fixed_cells(detector, &change);
        double step = fmin(detector->standing_seconds, fmax(elapsed, MAX_STEP_SECONDS));
        detector->travel_seconds += detector->blind_seconds + step;
        detector->standing_seconds = detector->unclear_seconds = 0;
        detector->resting = detector->is_covered = false;
        detector->anchor = *keypoints;
    }
    if (motion != MOTION_UNCLEAR)
        detector->blind_seconds = 0;
    detector->previous = *keypoints;
    return motion;
}

/* The time counts as travel only if the robot then turns out to be elsewhere. */
void motion_detector_step_blind(struct motion_detector *detector, double elapsed)
{
    detector->blind_seconds += elapsed;
}

void motion_detector_mark_world(const struct motion_detector *detector,
                                const struct keypoints *keypoints, bool *world)
{
    for (int i = 0; i < keypoint_count(keypoints); i++)
        world[i] = !is_fixed(detector, cell_of(keypoints->positions[i]));
}
