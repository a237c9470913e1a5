/* What hints say in metres: each one's relative pose and, where the model has no poses, the robot's
 * pose from those that it reported at the live keyframes. */
#pragma once

#include "core/loops/places.h"
#include "core/pose/relative_pose.h"

struct revisits;

struct revisits *revisits_new(struct error *error);
/* Accepts NULL. */
void revisits_free(struct revisits *revisits);

/* For the frames that the place memory sees. `hint` is NULL without one; else its relative pose is
 * filled in. `location` is NULL if none is wanted. */
void revisits_step(struct revisits *revisits, const struct sighting *sighting,
                   const struct frame *frame, const struct placement *placement,
                   struct place_match *hint, struct location *location);
