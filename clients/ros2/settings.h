/* The bridge's settings. Each option is also a ROS parameter: --frame-id is frame_id. */
#pragma once

#include "clients/ros2/images.h"

struct bridge_settings {
    struct address address;
    struct ros_names names;
    struct image_settings images;
    struct robot_settings robot;
    bool seed, use_sim_time;
    const char *state;
    json_t *parameters; /* owns text that the others point to */
};

/* Returns OPTIONS_PROCEED or an exit status. Either way, release the settings. */
int bridge_settings_read(struct bridge_settings *settings, int argc, char **argv);
void bridge_settings_release(struct bridge_settings *settings);
