/* The map while it is being built. Private to keyframes.c, landmarks.c and pose_check.c. */
#pragma once

#include "core/train/trainer.h"

struct mapping {
    const struct trainer *trainer;
    const int *rooms; /* of each frame */
    struct site_map *map;
    int *frames; /* the frame behind each keyframe */
};

/* landmarks.c: calibrates the camera and triangulates. Keyframes lose their poses where that fails.
 */
bool mapping_add_landmarks(const struct mapping *mapping, struct error *error);

/* Whether two keyframes have poses in one map, and one unbroken drive joins them. */
bool mapping_joins(const struct mapping *mapping, int a, int b);

/* pose_check.c: takes the poses from keyframes whose pictures contradict them. */
bool mapping_reject_poses(const struct mapping *mapping, struct error *error);

/* Measures how far a fix lies from the given pose, where the tours pass a place twice. */
void mapping_measure_error(const struct mapping *mapping);
