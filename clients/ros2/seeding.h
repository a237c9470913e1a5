/* When to reset a localiser with roomd's pose. A reset throws its belief away, so doubt goes to the
 * localiser. docs/ros.md has the rules. A zeroed struct is the start. */
#pragma once

#include "core/frame/pose.h"

struct seeding {
    bool was_localised; /* the localiser has agreed with roomd, or been seeded */
    double quiet_until;

    /* The present run of fixes that the localiser does not share. */
    int fixes;
    double first, last;
    struct pose origin;
    double reach; /* metres: the farthest that they lie from `origin` */
};

/* Takes each frame's location, and the localiser's pose then, or NULL if it has none. `seconds` is
 * the frame's stamp. True if this location should be sent to the localiser. */
bool seeding_step(struct seeding *seeding, double seconds, const struct location *location,
                  const struct pose *localiser);
