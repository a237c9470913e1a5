/* Joins the room filter's belief with the map's evidence.
 *
 * The room filter compares the taught rooms with each other, and so always has a favourite. Whether
 * the robot is in any of them is a second, binary filter, which verified matches drive. */
#pragma once

#include "core/map/room_evidence.h"

struct fusion {
    float log_odds; /* that the robot is in a taught room */
    /* The share of the recent past spent in taught rooms: the prior where nothing is verified. */
    float taught_share, share_seconds;
    int confirmed; /* the room that the map last put the robot in, or NO_ROOM */
    bool has_left; /* a pose has shown the robot leaving the taught rooms, and it is not back */
};

/* What the room filter made of a frame. Fusing rewrites the first four. */
struct room_decision {
    bool known;
    int best;
    float confidence, *scores;
    int room_count;
    float open_set_margin; /* the open-set score less its threshold */
    float matchability;    /* of `best`: see rooms_matchability() */
    float seconds;         /* since the frame before */
};

/* For a frame with no past, whose own matches `evidence` holds. */
void fusion_start(struct fusion *fusion, const struct room_evidence *evidence,
                  struct room_decision *decision);

/* For each later frame, with the matches of the one before. */
void fusion_step(struct fusion *fusion, const struct room_evidence *evidence,
                 struct room_decision *decision);

/* In its place when those matches may be of somewhere else: names no room. */
void fusion_doubt(struct fusion *fusion, struct room_decision *decision);
