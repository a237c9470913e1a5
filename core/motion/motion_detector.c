/* The rule: the robot has moved when most of the picture flows, and pulls a leash taut.
 *
 * Optical flow is summed from view to view, and the sum is held to the leash's length (a backlash
 * filter). Travel pulls at every step. Noise, shaking and someone who sways stay within the leash.
 * A view that matches nothing shows no flow, so it is no motion.
 *
 * The scene that is followed is the anchor. When something else fills the view, that is followed
 * too, and must pull for a while before it is taken for the world: people pass, and travel lasts.
 * Nor is it the world while it passes over the anchor, which can still be seen to stand.
 *
 * Odometry, where there is any, overrules all this. */
#include "core/motion/motion_detector.h"

#include "core/base/numbers.h"
#include "core/matching/verification.h"

#include <math.h>
#include <string.h>

#define STILL_PIXELS 2.5f /* a keypoint that moved less has not moved */
#define STEP_PIXELS 6.0f  /* the mean flow that makes a new view */
#define LEASH_PIXELS 20.0f
#define PASSING_SECONDS 3.0 /* the longest that someone takes to cross the view */
#define REST_SECONDS 2.0
#define STEP_METRES 0.1
#define STEP_RADIANS 0.05
/* A move counts for at most this much travel, so the recent past has many views at any speed. */
#define MAX_STEP_SECONDS 1.0

enum { MIN_FLOWING = 12, MIN_STILL = 6, MIN_CELLS_BESIDE = 6 };

enum sight { LOST, PARTLY_STILL, STILL, SLACK, PULLED };

/* A bit for each cell of a coarse grid, so that counting bits measures area and not texture. */
static uint64_t cell_bit(float x, float y)
{
    return UINT64_C(1) << grid_cell(x, y, GRID_COLUMNS, GRID_ROWS);
}

static int area_of(uint64_t cells)
{
    return __builtin_popcountll(cells);
}

static uint64_t cells_of(const struct keypoints *keypoints)
{
    uint64_t cells = 0;
    for (int i = 0; i < keypoint_count(keypoints); i++)
        cells |= cell_bit((float)keypoints->positions[i].x / POSITION_STEPS,
                          (float)keypoints->positions[i].y / POSITION_STEPS);
    return cells;
}

static uint64_t bounding_box(uint64_t cells)
{
    const uint64_t row = (1u << GRID_COLUMNS) - 1;
    uint64_t columns = 0, box = 0;
    for (uint64_t rest = cells; rest; rest >>= GRID_COLUMNS)
        columns |= rest & row;
    columns = (UINT64_C(2) << (63 - __builtin_clzll(columns))) - (columns & -columns);
    for (int i = __builtin_ctzll(cells) / GRID_COLUMNS; cells >> i * GRID_COLUMNS; i++)
        box |= columns << i * GRID_COLUMNS;
    return box;
}

/* When part of the view stands still, one of the two is the world. It is the flow if that explains
 * most of the rest, which a crowd does not; and is the larger, or lies beside the still part, as
 * the world does beside a load, and not within it, as a screen does. */
static bool flow_is_the_world(uint64_t occupied, uint64_t flowing, uint64_t still)
{
    still &= ~flowing;
    return !still ||
           (2 * area_of(flowing) > area_of(occupied & ~still) &&
            (area_of(flowing) > area_of(still) ||
             2 * area_of(flowing & ~bounding_box(still)) > area_of(flowing) + MIN_CELLS_BESIDE));
}

/* Flow is kept by region, since that of driving ahead is zero on average. */
static bool pull(struct scene_track *track, const struct matches *flow)
{
    float sums[FLOW_REGIONS][2] = {0}, squares = 0;
    int counts[FLOW_REGIONS] = {0}, seen = 0;
    for (int i = 0; i < flow->count; i++) {
        const int region = grid_cell(flow->x[i], flow->y[i], FLOW_REGIONS / 2, 2);
        sums[region][0] += flow->dx[i];
        sums[region][1] += flow->dy[i];
        seen += counts[region]++ == 0;
    }
    for (int region = 0; region < FLOW_REGIONS; region++) {
        for (int axis = 0; counts[region] > 0 && axis < 2; axis++) {
            float *offset = &track->offset[region][axis];
            *offset += sums[region][axis] / counts[region];
            squares += *offset * *offset;
        }
    }
    const float length = sqrtf(squares / seen);
    for (int i = 0; length > LEASH_PIXELS && i < 2 * FLOW_REGIONS; i++)
        track->offset[i / 2][i % 2] *= LEASH_PIXELS / length;
    track->pulled = length - LEASH_PIXELS;
    return length > LEASH_PIXELS;
}

static enum sight follow(const struct motion_detector *detector, struct scene_track *track,
                         const struct keypoints *keypoints)
{
    struct matches matches;
    bool moved[MAX_KEYPOINTS];
    uint64_t still = 0, flowing = 0;
    int still_matches = 0;
    matches_find(detector->hamming, &track->view, keypoints, &matches);
    for (int i = 0; i < matches.count; i++) {
        moved[i] = matches.dx[i] * matches.dx[i] + matches.dy[i] * matches.dy[i] >
                   STILL_PIXELS * STILL_PIXELS;
        still |= moved[i] ? 0 : cell_bit(matches.x[i], matches.y[i]);
        still_matches += !moved[i];
    }
    matches_keep(&matches, moved);
    const struct verification flow = matches_verify(&matches);
    for (int i = 0; i < matches.count; i++)
        flowing |= cell_bit(matches.x[i] + matches.dx[i], matches.y[i] + matches.dy[i]);
    track->still = still_matches < MIN_STILL ? 0 : still;

    const uint64_t occupied = cells_of(&track->view);
    if (flow.inliers >= MIN_FLOWING &&
        (still_matches < MIN_STILL || flow_is_the_world(occupied, flowing, still))) {
        if (flow.flow < STEP_PIXELS)
            return STILL;
        track->view = *keypoints;
        track->flowed = flowing & ~still;
        track->still_seconds = 0;
        return pull(track, &matches) ? PULLED : SLACK;
    }
    if (still_matches < MIN_STILL)
        return LOST;
    return 2 * area_of(still) > area_of(occupied) ? STILL : PARTLY_STILL;
}

static void drop_cover(struct motion_detector *detector)
{
    detector->cover = (struct scene_track){0};
    detector->stood_seconds = detector->standing_seconds;
    detector->hidden_seconds = detector->lost_seconds = 0;
}

/* The cells in which the anchor, having flowed as the world does, has lately been seen to stand. */
static uint64_t updated_background(struct motion_detector *detector)
{
    const struct scene_track *anchor = &detector->anchor;
    const bool has_stopped = 4 * area_of(anchor->still & anchor->flowed) > area_of(anchor->flowed);
    uint64_t background = 0;
    for (int cell = 0; has_stopped && cell < GRID_CELLS; cell++) {
        if (anchor->still >> cell & 1)
            detector->background_until[cell] = detector->standing_seconds + PASSING_SECONDS;
        if (detector->background_until[cell] > detector->standing_seconds)
            background |= UINT64_C(1) << cell;
    }
    return background;
}

/* The cover has to last as long as the robot had stood, so one under way does not wait at all. */
static bool cover_is_the_world(struct motion_detector *detector, const struct keypoints *keypoints,
                               double elapsed)
{
    struct scene_track *cover = &detector->cover;
    const enum sight sight = follow(detector, cover, keypoints);
    const uint64_t background = updated_background(detector);
    if (sight == LOST || sight == PARTLY_STILL ||
        2 * area_of(cover->flowed & background) > area_of(cover->flowed))
        *cover = (struct scene_track){.view = *keypoints};
    detector->lost_seconds += sight == LOST && detector->hidden_seconds > 0 ? elapsed : 0;
    if (sight == SLACK)
        cover->pulling_seconds = fmax(cover->pulling_seconds - elapsed, 0);
    if (sight != PULLED)
        return false;
    cover->pulling_seconds += elapsed;
    return cover->pulling_seconds >=
           (background ? PASSING_SECONDS : fmin(detector->stood_seconds, PASSING_SECONDS));
}

static bool view_shows_motion(struct motion_detector *detector, const struct keypoints *keypoints,
                              double elapsed)
{
    const enum sight sight = follow(detector, &detector->anchor, keypoints);
    if (sight >= STILL) {
        if (sight == PULLED && detector->hidden_seconds >= MAX_STEP_SECONDS)
            detector->unbroken_moves /= 2;
        drop_cover(detector);
        return sight == PULLED;
    }
    detector->hidden_seconds = sight == LOST ? detector->hidden_seconds + elapsed : 0;
    if (!cover_is_the_world(detector, keypoints, elapsed))
        return false;
    detector->anchor = detector->cover;
    detector->unbroken_moves =
        detector->stood_seconds < REST_SECONDS ? detector->unbroken_moves / 2 : 0;
    return true;
}

/* Time with nothing to follow counts as travel once the robot turns out to be elsewhere. */
static enum motion move(struct motion_detector *detector, const struct frame *frame, double pixels,
                        double elapsed)
{
    detector->travel.pixels += pixels;
    detector->travel.seconds +=
        fmin(detector->standing_seconds, detector->lost_seconds + fmax(elapsed, MAX_STEP_SECONDS));
    detector->standing_seconds = 0;
    memset(detector->background_until, 0, sizeof detector->background_until);
    detector->unbroken_moves++;
    detector->last_move = *frame;
    drop_cover(detector);
    return MOTION_MOVED;
}

void motion_detector_restart(struct motion_detector *detector, const struct keypoints *keypoints,
                             const struct frame *frame)
{
    *detector = (struct motion_detector){
        .hamming = detector->hamming,
        .travel = detector->travel,
        .anchor.view = *keypoints,
        .last_move = *frame,
    };
    detector->travel.seconds += MAX_STEP_SECONDS;
}

enum motion motion_detector_step(struct motion_detector *detector,
                                 const struct keypoints *keypoints, const struct frame *frame,
                                 double elapsed)
{
    struct pose driven = {0};
    const bool has_odometry = frame_odometry_between(&detector->last_move, frame, &driven);
    detector->standing_seconds += elapsed;
    detector->cover.still_seconds += elapsed;
    if (!has_odometry)
        detector->last_move = *frame; /* odometry may begin, or reset, at any time */
    const double metres = hypot(driven.x, driven.y);
    const double steps = fmax(metres / STEP_METRES, fabs(driven.heading) / STEP_RADIANS);
    if (steps >= 1) {
        detector->travel.metres += metres;
        if (keypoints)
            detector->anchor = (struct scene_track){.view = *keypoints};
        detector->lost_seconds = 0;
        return move(detector, frame, steps * STEP_PIXELS, elapsed);
    }
    if (keypoints && view_shows_motion(detector, keypoints, elapsed))
        return has_odometry ? MOTION_UNCLEAR
                            : move(detector, frame, detector->anchor.pulled, elapsed);
    if (!keypoints && detector->hidden_seconds == 0) {
        detector->stood_seconds = detector->standing_seconds;
    } else if (!keypoints) {
        detector->hidden_seconds += elapsed;
        detector->lost_seconds += keypoint_count(&detector->cover.view) == 0 ? elapsed : 0;
    }
    return detector->hidden_seconds > 0 && detector->cover.still_seconds <= PASSING_SECONDS
               ? MOTION_UNCLEAR
               : MOTION_NONE;
}

bool motion_detector_suspects_kidnapping(const struct motion_detector *detector)
{
    return detector->hidden_seconds > 0 &&
           fmax(detector->stood_seconds, detector->cover.still_seconds) >= REST_SECONDS;
}
