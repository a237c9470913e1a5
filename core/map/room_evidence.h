/* What the map says of the room: by the robot's pose where it has one, else by matched keyframes.
 */
#pragma once

#include "core/map/map_tracker.h"

struct room_evidence {
    bool by_pose;
    bool is_parked;
    bool was_kidnapped; /* what was known before the last view holds no longer */
    /* By pose: the log odds that this place was taught. Else: what the last view's matches add to
     * them, and what its keypoints take away in a room where they ought to match. */
    float log_odds, expected_log_odds;
    /* By pose: each room's probability. Else: the votes of its best keyframe. */
    float rooms[MAX_ROOMS];
    int likeliest; /* in `rooms`; NO_ROOM if nothing was verified */
};

/* For the frame `next`, or if that is NULL for the one that the tracker saw last. */
void room_evidence_gather(const struct map_tracker *tracker, const struct frame *next,
                          int room_count, struct room_evidence *evidence);

/* Which rooms a robot can be in that says it is in the map `name`. */
void rooms_in_map(const struct site_map *map, const char *name, int room_count, bool *allowed);

/* For each room, from 0 to 1: how far its views can be relied on to match. */
void rooms_matchability(const struct site_map *map, int room_count, float *matchability);
