#include "core/map/room_evidence.h"

#include "core/base/vectors.h"

#include <math.h>
#include <string.h>

/* The taught area is a band this wide on each side of the route. It stops short where the route
 * ends, since what lies beyond may be another room. */
#define BESIDE_METRES 1.3
#define BEYOND_METRES 0.3
#define LOG_ODDS_PER_METRE 10.0
#define SEARCH_METRES 3.0
#define VOTE_METRES 0.1 /* s */

/* A view adds log(1 + inliers / 15) - 0.24, so 4 inliers say nothing. A keyframe that is
 * seen from the side or from further on says less of where the robot itself is. */
#define INLIER_SCALE 15.0f
#define UNMATCHED_LOG_ODDS 0.24f
#define OFFSET_DISCOUNT 0.5f
enum { FEWEST_INLIERS = 12 };

/* Passes disagree about where a door is, so route points vote: a room's distance d is their soft
 * minimum, d² = -2 s² log Σ exp(-d_i² / 2 s²). Its probability then falls as exp(-1.7 d / σ), which
 * at a border is close to the Gaussian's. */
static void judge_pose(const struct site_map *map, const char *name,
                       const struct uncertain_pose *pose, int room_count,
                       struct room_evidence *evidence)
{
    const int index = site_map_name_index(map, name);
    const struct route_point *nearest = NULL;
    double least = INFINITY, votes[MAX_ROOMS] = {0}, most = 0;
    for (const struct route_point *at = map->route; at < map->route + map->route_count; at++) {
        const double x = at->x - pose->mean.x, y = at->y - pose->mean.y, square = x * x + y * y;
        if (square > SEARCH_METRES * SEARCH_METRES || at->map != index)
            continue;
        if (at->room != NO_ROOM) {
            votes[at->room] += exp(-square / (2 * VOTE_METRES * VOTE_METRES));
            most = MAX(most, votes[at->room]);
        }
        nearest = square < least ? at : nearest;
        least = MIN(least, square);
    }
    evidence->by_pose = true;
    evidence->log_odds = -INFINITY;
    if (!nearest || nearest->room == NO_ROOM)
        return;
    const double sigma = hypot(uncertain_spread(pose), map->quality.position_sigma);
    for (int room = 0; room < room_count; room++) {
        const double square =
            least + 2 * VOTE_METRES * VOTE_METRES * (log(most) - log(votes[room]));
        evidence->rooms[room] = exp(1.7 * (sqrt(least) - sqrt(square)) / sigma);
    }
    const float total = vector_sum(evidence->rooms, room_count);
    for (int room = 0; room < room_count; room++)
        evidence->rooms[room] /= total;
    evidence->likeliest = vector_argmax(evidence->rooms, room_count);
    evidence->log_odds =
        LOG_ODDS_PER_METRE * ((nearest->is_end ? BEYOND_METRES : BESIDE_METRES) - sqrt(least));
}

static void judge_matches(const struct map_tracker *tracker, struct room_evidence *evidence)
{
    const struct verification *best = &tracker->verification;
    const struct map_search *search = &tracker->search;
    const int room =
        best->inliers ? tracker->map->keyframes[search->matches->keyframe].room : NO_ROOM;
    const float offset = fabsf(best->shift) / (VIEW_WIDTH / 2.0f) + 2 * MAX(best->zoom, 0);
    const float support =
        log1pf(best->inliers / INLIER_SCALE) * MAX(1 - OFFSET_DISCOUNT * offset, 0);
    /* A bare view cannot be blamed for matching nothing. */
    evidence->expected_log_odds = UNMATCHED_LOG_ODDS * tracker->keypoint_count / MAX_KEYPOINTS;
    evidence->log_odds = room == NO_ROOM ? 0 : support;
    evidence->likeliest = best->inliers >= FEWEST_INLIERS ? room : NO_ROOM;
    for (const struct map_match *match = search->matches;
         match < search->matches + search->match_count; match++) {
        const int own = tracker->map->keyframes[match->keyframe].room;
        if (own != NO_ROOM)
            evidence->rooms[own] = MAX(evidence->rooms[own], match->votes);
    }
}

void room_evidence_gather(const struct map_tracker *tracker, const struct frame *next,
                          int room_count, struct room_evidence *evidence)
{
    const struct navigator *navigator = &tracker->navigator;
    const struct hypothesis *believed = &navigator->filter.believed;
    struct uncertain_pose pose = believed->pose;
    *evidence = (struct room_evidence){.is_parked = navigator->is_parked && !navigator->is_hidden,
                                       .was_kidnapped = navigator->gave_up,
                                       .likeliest = NO_ROOM};
    if (next ? navigator_predict(navigator, next, &pose) : believed->exists)
        judge_pose(tracker->map, believed->map, &pose, room_count, evidence);
    else
        judge_matches(tracker, evidence);
}

void rooms_in_map(const struct site_map *map, const char *name, int room_count, bool *allowed)
{
    bool is_mapped[MAX_ROOMS] = {0};
    memset(allowed, 0, room_count * sizeof *allowed);
    for (const struct map_keyframe *at = map->keyframes; at < map->keyframes + map->keyframe_count;
         at++)
        if (at->room != NO_ROOM) {
            is_mapped[at->room] = true;
            allowed[at->room] |= map_names_allow(name, map->names[at->map]);
        }
    for (int room = 0; room < room_count; room++)
        allowed[room] |= !is_mapped[room];
}

/* A room counts fully once half of its keyframes match their neighbours. */
void rooms_matchability(const struct site_map *map, int room_count, float *matchability)
{
    int keyframes[MAX_ROOMS] = {0}, matchable[MAX_ROOMS] = {0};
    for (const struct map_keyframe *at = map->keyframes; at < map->keyframes + map->keyframe_count;
         at++)
        if (at->room != NO_ROOM) {
            keyframes[at->room]++;
            matchable[at->room] += at->is_matchable != 0;
        }
    for (int room = 0; room < room_count; room++)
        matchability[room] = MIN(2.0f * matchable[room] / MAX(keyframes[room], 1), 1);
}
