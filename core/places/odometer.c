/* Each view is compared with the anchor, so that slow motion adds up and noise does not. People
 * passing a parked robot hide part of the anchor, but what remains of it has not moved.
 *
 * A robot that sees its own bumper also has a part that never moves. It is told apart by staying
 * put over many moves, and is then ignored. */
#include "core/places/odometer.h"

#include "core/base/numbers.h"

#include <math.h>

#define STILL_PIXELS 1.5f /* a spot that moved less has not moved */
#define STEP_PIXELS 6.0f  /* the mean flow that makes a new view */
#define STILL_SHARE 0.2f  /* of the cells with spots, to stand whatever the others do */
#define STALE_SHARE 0.6f  /* with less, the anchor is renewed... */
#define RENEWAL_GAIN 1.4f /* ...if the last frame has this many times its still cells */
#define REST_SECONDS 1.0  /* of standing, after which the robot is presumed to stay */
/* How long a resting robot's view may be partly, or wholly, changed before that counts. */
#define CHANGED_SECONDS 20.0
#define HIDDEN_SECONDS 3.0
/* One move counts for at most this much travel, so the recent past spans many views at any speed.
 */
#define MAX_STEP_SECONDS 1.0

enum {
    MIN_STILL_CELLS = 5,
    WIDE_CELLS = 5,
    MIN_MOVING_SPOTS = 12,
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

/* For a standing robot whose light or surroundings have changed. A view that is no steadier than
 * the anchor leaves it alone. Returns false while things move. */
static bool renew_anchor(struct odometer *odometer, const struct spots *spots,
                         const struct comparison *change)
{
    struct comparison latest = compare(odometer, &odometer->previous, spots);
    if (is_flowing(&latest))
        return false;
    if (latest.still_cells >= RENEWAL_GAIN * change->still_cells) {
        odometer->former = odometer->anchor;
        odometer->anchor = *spots;
    }
    return true;
}

/* Someone who stood in the view long enough to enter the anchor may be walking off. */
static bool restore_anchor(struct odometer *odometer, const struct spots *spots)
{
    struct comparison change = compare(odometer, &odometer->former, spots);
    if (!shows_standing(odometer, &change))
        return false;
    odometer->anchor = odometer->former;
    return true;
}

/* Little of the anchor is left where it was, and nothing shows where the rest went. */
static enum motion judge_changed_view(struct odometer *odometer, const struct spots *spots,
                                      const struct comparison *change, double elapsed)
{
    odometer->unclear_seconds += elapsed;
    if (change->still_cells < MIN_STILL_CELLS) {
        bool waiting = odometer->resting && odometer->unclear_seconds <= HIDDEN_SECONDS;
        return waiting ? MOTION_UNCLEAR : MOTION_MOVED;
    }
    if (odometer->unclear_seconds < (odometer->resting ? CHANGED_SECONDS : REST_SECONDS))
        return MOTION_NONE;
    return renew_anchor(odometer, spots, change) ? stay(odometer) : MOTION_MOVED;
}

static enum motion judge(struct odometer *odometer, const struct spots *spots,
                         const struct comparison *change, double elapsed)
{
    if (shows_standing(odometer, change)) {
        if (odometer->resting && !is_flowing(change) &&
            change->still_cells < STALE_SHARE * change->occupied_cells)
            renew_anchor(odometer, spots, change);
        return stay(odometer);
    }
    if (is_flowing(change) && change->moving.flow < STEP_PIXELS)
        return stay(odometer);
    if (odometer->resting && restore_anchor(odometer, spots))
        return stay(odometer);
    if (is_flowing(change))
        return MOTION_MOVED;
    return judge_changed_view(odometer, spots, change, elapsed);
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
        odometer->resting = false;
        odometer->anchor = odometer->former = *spots;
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
