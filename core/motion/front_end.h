/* The visual front end: what is done once a frame for poses and for hints alike. It finds the
 * keypoints, drops those that travel with the camera, and tells whether the robot has moved. */
#pragma once

#include "core/frame/frame.h"
#include "core/motion/attached.h"

enum motion {
    MOTION_NONE,    /* nothing shows that the robot has moved */
    MOTION_UNCLEAR, /* the view has changed with no sign of a drive: blocked, or a kidnapping */
    MOTION_MOVED,   /* by a step: 2% of the picture's width, or 0.1 m or 3 degrees of odometry */
};

/* How far the robot has come since the front end was made. Standing adds nothing. */
struct travel {
    double seconds;
    double
        pixels; /* of optical flow, in a view's pixels; estimated from odometry, if that decides */
    double metres; /* by odometry; 0 without */
};

/* What the front end saw in one frame. It holds no pointers, so it may be copied and kept. */
struct sighting {
    enum motion motion;
    double standing_seconds; /* since the robot last moved */
    struct travel travel;
    bool may_be_kidnapped; /* a robot at rest has a new view, and nothing shows how it got there */
    int unbroken_moves;    /* a count of moves, which falls when the scene is lost */
    int cuts;              /* so far: for a reader that misses frames */
    bool unchanged;        /* the picture is as it was, and what follows is repeated */

    struct attached attached; /* as learnt up to the frame before */

    bool usable; /* not blind, and with enough keypoints; if not, the rest means nothing */
    struct view view;

    /* For describing the frame again, as a rolled camera would see it. */
    struct base_image base;
    bool world[MAX_KEYPOINTS];
};

struct front_end;

struct front_end *front_end_new(struct error *error);
/* Accepts NULL. */
void front_end_free(struct front_end *front_end);

/* For every frame in order, blind ones too. `image` has any size. Allocates nothing. */
void front_end_step(struct front_end *front_end, const struct image *image,
                    const struct frame *frame, struct sighting *sighting);
