/* What is known of a frame beside its pixels. Every source fills one in, and every stage reads it.
 * It holds no pointers, so it may be copied and kept. */
#pragma once

#include "core/frame/pose.h"

#include <stdint.h>

enum { NO_ROOM = -1 };

/* How a turn of the robot moves the picture: it pans, rolls, or slides round. */
enum mount { MOUNT_FORWARD, MOUNT_UP, MOUNT_PANORAMA };

struct frame_camera {
    double aspect; /* width / height of the whole upright picture; 0 if not known */
    enum mount mount;
};

struct frame {
    int64_t number;    /* among its source's or recording's frames, from 0, before thinning */
    int64_t stamp;     /* of capture, in nanoseconds: CLOCK_REALTIME, or as a producer gave it */
    int64_t monotonic; /* the same instant on CLOCK_MONOTONIC */
    double seconds;    /* on the source's own steady clock: the only time that stages decide by */
    bool follows_cut; /* known not to continue the frame before: a new recording, folder or video */
    struct frame_camera camera;

    /* What the robot says. All of it is optional. */
    bool has_odometry, has_pose;
    uint32_t odometry_epoch; /* changes when odometry resets; only one epoch's readings compare */
    struct pose odometry;
    struct pose pose;                 /* in `map`; the heading is NAN if it was not given */
    double pose_covariance[3][3];     /* all 0 if it was not given */
    char map[MAX_MAP_NAME_BYTES + 1]; /* empty if not named */

    /* Only in a tour. */
    int room;      /* the label: an index into the tour's rooms, or NO_ROOM */
    int recording; /* which of the names given to tour_open() it came from */
};

/* The one rule for a cut: the source says so, or its clock went back, or jumped on by 10 s or more.
 * Nothing carries over a cut: the robot may be anywhere. */
bool frame_is_cut(const struct frame *previous, const struct frame *frame);

/* The robot's motion from one frame to a later one by odometry, in the frame of the earlier pose.
 * False unless both have odometry of one epoch. */
bool frame_odometry_between(const struct frame *earlier, const struct frame *later,
                            struct pose *motion);
