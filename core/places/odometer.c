/* Each view is compared with the anchor, so that slow motion adds up and noise does not. People
 * passing a parked robot hide part of the anchor, but what remains of it has not moved.
 *
 * Someone who lingers close by, and sways, moves the view as travel does. But travel leaves each
 * scene behind, so there is no move while the scene that covers the anchor stays in view.
 *
 * A robot that sees its own bumper also has a part that never moves. It is told apart by staying
 * put over many moves, and is then ignored. */
#include "core/places/odometer.h"

#include "core/base/numbers.h"

#include <math.h>

#define STILL_PIXELS 1.5f /* a spot that moved less has not moved */
#define STEP_PIXELS 6.0f  /* the mean flow that makes a new view */
/* A scene is left once it has moved or grown this much, or less than this share of it is seen. */
#define SCENE_PIXELS 40.0f
#define SCENE_ZOOM 0.12f
#define SCENE_SHARE 0.5f
#define STILL_SHARE 0.2f /* of the cells with spots, to stand whatever the others do */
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
    MIN_MOVING_SPOTS = 12,
    MAX_SCENE_MOVES = 12,
    FIXED_AFTER_MOVES = 8,
    MAX_FIXEDNESS = 12
};

struct comparison {
    bool occupied[CELL_COUNT], still[CELL_COUNT];
    int occupied_cells, still_cells; /* fixed ones aside */
    struct geometry moving;          /* of the other pairs */
};

static bool is_fixed(const struct odometer *odometer, int cell)
{
    return odometer->fixedness[cell] >= FIXED_AFTER_MOVES;
}

static int cell_of(struct position position)
{
    return cell_at((float)position.x / POSITION_STEPS, (float)position.y / POSITION_STEPS);
}

static struct comparison compare(const struct odometer *odometer, const struct spots *then,
                                 const struct spots *now)
{
    struct comparison result = {0};
    struct pairs pairs;
    bool moved[MAX_SPOTS];
    pairs_find(odometer->hamming, then, now, &pairs);
    for (int i = 0; i < pairs.count; i++) {
        moved[i] = hypotf(pairs.dx[i], pairs.dy[i]) > STILL_PIXELS;
        result.still[cell_at(pairs.x[i], pairs.y[i])] |= !moved[i];
    }
    for (int i = 0; i < spot_count(then); i++)
        result.occupied[cell_of(then->positions[i])] = true;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        result.occupied_cells += result.occupied[cell] && !is_fixed(odometer, cell);
        result.still_cells += result.still[cell] && !is_fixed(odometer, cell);
    }
    pairs_keep(&pairs, moved);
    result.moving = geometry_fit(&pairs);
    return result;
}

static void learn_fixed_cells(struct odometer *odometer, const struct comparison *comparison)
{
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        int change = comparison->still[cell] ? 1 : comparison->occupied[cell] ? -2 : 0;
        odometer->fixedness[cell] = CLAMP(odometer->fixedness[cell] + change, 0, MAX_FIXEDNESS);
    }
}

/* Part of the robot lies along one edge of the view. What stands still all over is the world. */
static bool is_widely_still(const struct odometer *odometer, const struct comparison *comparison)
{
    unsigned rows = 0, columns = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (comparison->still[cell] && !is_fixed(odometer, cell)) {
            rows |= 1u << cell / CELLS_ACROSS;
            columns |= 1u << cell % CELLS_ACROSS;
        }
    }
    return __builtin_popcount(rows) >= WIDE_CELLS && __builtin_popcount(columns) >= WIDE_CELLS;
}

static enum motion stay(struct odometer *odometer)
{
    odometer->unclear_seconds = 0;
    odometer->resting |= odometer->standing_seconds >= REST_SECONDS;
    return MOTION_NONE;
}

static bool shows_standing(const struct odometer *odometer, const struct comparison *change)
{
    return is_widely_still(odometer, change) && change->still_cells >= change->moving.cells &&
           change->still_cells >= STILL_SHARE * change->occupied_cells;
}

static bool is_flowing(const struct comparison *change)
{
    return change->moving.inliers >= MIN_MOVING_SPOTS;
}

static bool shows_no_step(const struct odometer *odometer, const struct comparison *change)
{
    return shows_standing(odometer, change) ||
           (is_flowing(change) && change->moving.flow < STEP_PIXELS);
}

/* Returns false once the scene is left. The far end of an aisle, or someone who walks ahead, stays
 * in view of a driving robot too, but fills little of it. */
static bool follow_scene(struct odometer *odometer, const struct spots *spots)
{
    struct comparison change = compare(odometer, &odometer->scene.spots, spots);
    if (change.still_cells + change.moving.cells < MAX(SCENE_SHARE * change.occupied_cells, 1) ||
        (!shows_standing(odometer, &change) &&
         (change.moving.flow >= SCENE_PIXELS || fabsf(change.moving.zoom) >= SCENE_ZOOM)))
        return false;
    odometer->scene.has_drifted = !shows_no_step(odometer, &change);
    return true;
}

static void start_scene(struct odometer *odometer, const struct spots *spots)
{
    odometer->scene = (struct scene){.spots = *spots};
}

static enum motion stay_covered(struct odometer *odometer)
{
    odometer->is_covered = odometer->resting = true;
    return stay(odometer);
}

/* Many moves within one scene are those of someone who was there when the robot stopped. */
static enum motion judge_flow(struct odometer *odometer, const struct spots *spots)
{
    if (odometer->is_covered || !follow_scene(odometer, spots))
        start_scene(odometer, spots);
    if (odometer->scene.moves < MAX_SCENE_MOVES) {
        odometer->scene.moves++;
        return MOTION_MOVED;
    }
    return stay_covered(odometer);
}

static bool is_steady(const struct odometer *odometer, const struct spots *spots)
{
    struct comparison latest = compare(odometer, &odometer->previous, spots);
    return !is_flowing(&latest) && is_widely_still(odometer, &latest);
}

/* A robot that was carried off may be driving already, and should be told where. */
static enum motion judge_kept_scene(struct odometer *odometer, const struct spots *spots,
                                    const struct comparison *change)
{
    stay(odometer);
    bool may_be_driving = change->still_cells < MIN_STILL_CELLS && odometer->scene.has_drifted &&
                          !is_steady(odometer, spots);
    return may_be_driving ? MOTION_UNCLEAR : MOTION_NONE;
}

/* The first view to hide a resting robot's anchor may be anything. After that only a change of
 * light passes, which loses a scene without moving it. */
static bool is_new_cover(const struct odometer *odometer, const struct spots *spots, bool is_hidden)
{
    if (!odometer->resting)
        return !is_hidden && is_steady(odometer, spots);
    return !odometer->is_covered || (!odometer->scene.has_drifted && is_steady(odometer, spots));
}

/* Little of the anchor is left where it was, and nothing shows where the rest went. */
static enum motion judge_changed_view(struct odometer *odometer, const struct spots *spots,
                                      const struct comparison *change, double elapsed)
{
    odometer->unclear_seconds += elapsed;
    bool is_hidden = change->still_cells < MIN_STILL_CELLS;
    double patience = is_hidden ? HIDDEN_SECONDS : CHANGED_SECONDS;
    if (!odometer->resting)
        patience = is_hidden ? 0 : REST_SECONDS;
    if (patience > 0 && odometer->unclear_seconds <= patience)
        return is_hidden ? MOTION_UNCLEAR : MOTION_NONE;

    bool stays = is_new_cover(odometer, spots, is_hidden);
    start_scene(odometer, spots);
    return stays ? stay_covered(odometer) : MOTION_MOVED;
}

static enum motion judge(struct odometer *odometer, const struct spots *spots,
                         const struct comparison *change, double elapsed)
{
    if (shows_no_step(odometer, change)) {
        odometer->is_covered = false;
        return stay(odometer);
    }
    if (odometer->is_covered && follow_scene(odometer, spots))
        return judge_kept_scene(odometer, spots, change);
    return is_flowing(change) ? judge_flow(odometer, spots)
                              : judge_changed_view(odometer, spots, change, elapsed);
}

enum motion odometer_step(struct odometer *odometer, const struct spots *spots, double elapsed)
{
    odometer->standing_seconds += elapsed;
    struct comparison change = compare(odometer, &odometer->anchor, spots);
    enum motion motion = judge(odometer, spots, &change, elapsed);
    if (motion == MOTION_MOVED) {
        learn_fixed_cells(odometer, &change);
        double step = fmin(odometer->standing_seconds, fmax(elapsed, MAX_STEP_SECONDS));
        odometer->travel_seconds += odometer->blind_seconds + step;
        odometer->standing_seconds = odometer->unclear_seconds = 0;
        odometer->resting = odometer->is_covered = false;
        odometer->anchor = *spots;
    }
    if (motion != MOTION_UNCLEAR)
        odometer->blind_seconds = 0;
    odometer->previous = *spots;
    return motion;
}

/* The time counts as travel only if the robot then turns out to be elsewhere. */
void odometer_step_blind(struct odometer *odometer, double elapsed)
{
    odometer->blind_seconds += elapsed;
}

void odometer_mark_world(const struct odometer *odometer, const struct spots *spots, bool *world)
{
    for (int i = 0; i < spot_count(spots); i++)
        world[i] = !is_fixed(odometer, cell_of(spots->positions[i]));
}
