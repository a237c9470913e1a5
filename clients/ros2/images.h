/* From ROS to roomd: forwards an image topic to the daemon's `zmq:` source. */
#pragma once

#include "clients/ros2/robot.h"

struct image_settings {
    const char *topic;    /* NULL when roomd has a camera of its own */
    const char *endpoint; /* NULL for the ipc endpoint that the daemon's `status` names */
    const char *frame_id; /* until an image brings its own */
};

struct images;

/* The address and the settings' text must outlive it. The other calls suit any thread. */
struct images *images_new(const struct ros_node *node, const struct image_settings *settings,
                          const struct address *address, struct error *error);
void images_free(struct images *images);

/* Learns from a `status` message where the daemon takes frames. */
void images_follow(struct images *images, const json_t *status);

/* The header of a message about the frame captured at `stamp`. It points into `frame_id`. */
ROS(std_msgs, Header)
images_header(struct images *images, int64_t stamp, char frame_id[MAX_FRAME_ID_BYTES]);

struct image_health {
    int64_t forwarded, dropped; /* the latter by the bridge, or on the way to it */
    int64_t overflows;          /* datagrams that found the socket's buffer full */
    struct error problem;       /* empty when all is well */
};

void images_health(struct images *images, struct image_health *health);
