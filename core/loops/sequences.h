/* The belief that the robot is driving a stretch of an earlier route again. */
#pragma once

#include "core/loops/finding.h"

#include <math.h>

enum { MAX_SEQUENCES = 4 };

#define SURE_LOG_ODDS 4.0f

static inline float logistic(float log_odds)
{
    return 1 / (1 + expf(-log_odds));
}

/* A hypothesis: a run of findings that advance along the keyframes as the robot travels. */
struct sequence {
    struct finding latest;
    float log_odds;               /* that the scene is the keyframe's, and no look-alike */
    float looks_since;            /* the latest finding */
    struct frame frame, keyframe; /* of the latest finding, for their odometry */
};

/* Starts zeroed, and then with sequences_reset(). */
struct sequences {
    struct sequence items[MAX_SEQUENCES]; /* likeliest first */
    int count;
    float start_prior, route_prior; /* a new one begins with the greater of these log odds */
    float aliasing;                 /* the share of strong matches here that are look-alikes */
};

/* What one frame brings. */
struct observation {
    const struct frame *frame;
    double metres; /* of travel so far */
    float looks;   /* how new the view is: from 0, while standing, to 1 */
    const struct finding *findings;
    int count;
};

/* For a robot that may be anywhere: just switched on, or kidnapped. */
void sequences_reset(struct sequences *sequences);

/* Gives the log odds of each finding. */
void sequences_step(struct sequences *sequences, struct memory *memory,
                    const struct observation *observation, float *log_odds);
