/* Publishes hints, each with the pose of its match. On a feed and thread of its own, since the pose
 * memory may wait for a disk and labels must not. */
#pragma once

#include "clients/ros2/images.h"
#include "clients/ros2/poses/memory.h"

struct hint_settings {
    const char *pose_topic; /* NULL: hints carry no poses, and nothing is stored */
    struct pose_settings poses;
};

struct hint_relay;

/* `images` and the settings' text must outlive it. */
struct hint_relay *hint_relay_new(const struct ros_node *node, const struct hint_settings *settings,
                                  const struct address *address, struct images *images,
                                  struct error *error);
void hint_relay_free(struct hint_relay *relay);

void hint_relay_health(struct hint_relay *relay, struct pose_health *health);
