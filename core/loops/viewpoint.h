/* Describing a frame as it would look from elsewhere, since descriptors bear only a small change of
 * viewpoint (view synthesis, as in ASIFT). */
#pragma once

#include "core/motion/front_end.h"

struct viewpoint {
    float roll; /* radians */
    int side;   /* 1 or -1 for a step to one side of a corridor; else 0 */
};

static inline bool viewpoint_is_plain(struct viewpoint viewpoint)
{
    return viewpoint.roll == 0 && viewpoint.side == 0;
}

void viewpoint_describe(struct extractor *extractor, const struct sighting *sighting,
                        struct viewpoint viewpoint, struct view *view);
