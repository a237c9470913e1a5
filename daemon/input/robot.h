/* What the robot has said of itself, and from that its odometry, pose and map at a frame's stamp.
 * One thread at a time. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/thumbnail.h"
#include "daemon/input/trail.h"
#include "wire/reading.h"

struct robot {
    struct trail odometry, poses;
    uint32_t odometry_epoch, pose_epoch;
    int64_t odometry_since; /* how far back its first reading holds */
    bool has_map;
    char map[MAX_MAP_NAME_BYTES + 1];
    int64_t map_since;

    struct thumbnail view;  /* as it has been since `standing_since` */
    int64_t standing_since; /* INT64_MIN while it is the first view */
    int64_t last_seen;      /* the latest frame's stamp; INT64_MIN before the first */
};

/* `robot` starts zeroed. Odometry's epochs count up from `first_epoch`. */
void robot_init(struct robot *robot, uint32_t first_epoch);

/* False for a pose that is too uncertain to learn from. */
bool robot_add(struct robot *robot, const struct reading *reading);

/* A localiser such as AMCL says nothing at rest. The pictures tell that from having stopped. */
void robot_see(struct robot *robot, const struct image *image, int64_t stamp);

/* Sets what is known for frame->stamp, and leaves the rest. */
void robot_describe(const struct robot *robot, struct frame *frame);
