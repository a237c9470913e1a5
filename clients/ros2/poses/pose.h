/* Where the robot was, and in what. */
#pragma once

#include <stdint.h>

enum { MAX_POSE_NAME_BYTES = 128, POSE_COVARIANCE_SIZE = 36 };

struct pose {
    int64_t stamp; /* nanoseconds */
    char frame_id[MAX_POSE_NAME_BYTES];
    /* Poses of one stretch are continuous: no restart or reset of their source lies between. */
    uint64_t stretch;
    double position[3];
    double orientation[4]; /* x, y, z, w */
    double covariance[POSE_COVARIANCE_SIZE];
};
