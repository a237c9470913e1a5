/* Learns the keypoints that travel with the camera: the robot's body, a load, dirt on the lens, a
 * caption, a projector's dots, someone who is being followed. */
#pragma once

#include "core/keypoints/view.h"

enum {
    ATTACHED_CANDIDATES = 160, /* of each kind of keypoint */
    ATTACHED_MOVES = 24,       /* to learn something that sways */
};

enum { ATTACHMENT_RIGID, ATTACHMENT_SWAYING, ATTACHMENT_COUNT };

struct attached_candidate {
    struct position position;
    int votes; /* 0 if the place is free */
    struct descriptor descriptor;
};

/* Starts zeroed. */
struct attached {
    unsigned moves;
    unsigned learnt; /* keypoints so far, forgotten ones too */
    struct attached_candidate candidates[ATTACHMENT_COUNT][KEYPOINT_KIND_COUNT]
                                        [ATTACHED_CANDIDATES];
};

/* Call it with all the keypoints of each view to which the robot has moved. */
void attached_learn(struct attached *attached, const struct keypoints *keypoints);

/* Sets the flag of each keypoint that belongs to the world, and clears the others. */
void attached_mark_world(const struct attached *attached, const struct keypoints *keypoints,
                         bool *world);
