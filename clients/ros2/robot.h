/* From ROS to roomd: the robot's odometry, its pose, and the name of its map. */
#pragma once

#include "clients/ros2/node/node.h"
#include "wire/sender.h"

enum { MAX_FRAME_ID_BYTES = 256 };

struct robot_settings {
    const char *odometry_topic, *pose_topic, *map_topic; /* each may be NULL */
    bool tf; /* the pose is read from /tf, and `pose_topic` gives only its covariance */
    const char *map_frame, *base_frame;
    /* Not only a setting: it follows `map_topic`, so that it outlasts a change of network. */
    bool has_map;
    char map[MAX_MAP_NAME_BYTES + 1];
};

struct robot;

/* The settings and the sender must outlive it. */
struct robot *robot_new(const struct ros_node *node, struct robot_settings *settings,
                        struct sender *sender, struct error *error);
void robot_free(struct robot *robot);

/* A latched pose is not published again, so a new daemon gets the last one from here. */
void robot_greet_daemon(struct robot *robot);

/* What the robot last said of itself. */
struct robot_view {
    char map[MAX_MAP_NAME_BYTES + 1];
    enum { NO_POSE, POSE_IN_MAP, POSE_IN_ODOMETRY } kind;
    char frame_id[MAX_FRAME_ID_BYTES];
    struct uncertain_pose pose;
    int64_t stamp;
    int64_t since; /* the first stamp after the source last started, or changed its frame or map */
    bool latched;  /* the pose stands until the next */
    bool base_is_missing; /* from /tf, so that a localiser's pose could not be seen there */

    int64_t odometry_forwarded, poses_forwarded;
};

void robot_view(struct robot *robot, struct robot_view *view);

/* False, with the reason, if an input is silent or unusable. */
bool robot_check(struct robot *robot, struct error *problem);
