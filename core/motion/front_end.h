/* The visual front end: what is done once a frame for poses and for hints alike. It finds the
 * keypoints, drops those that travel with the camera, and tells whether the robot has moved. */
#pragma once

#include "core/frame/frame.h"
#include "core/keypoints/view.h"

enum motion {
    MOTION_NONE,    /* the view has not changed enough to be a new one */
    MOTION_UNCLEAR, /* a standing robot's view is gone: blocked, or the robot was carried off */
    MOTION_MOVED,
};

/* What the front end saw in one frame. It holds no pointers, so it may be copied and kept. */
struct sighting {
    bool usable; /* not blind, and with enough keypoints; if not, only the two clocks are set */
    enum motion motion;
    double standing_seconds; /* since the robot last moved */
    double travel_seconds;   /* spent moving, since the front end was made */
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
