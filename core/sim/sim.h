/* A simulated drive through a five-room flat, for trying roomd with no camera and no data. The same
 * settings always give the same frames. Most callers want tour_open("sim:...") instead. */
#pragma once

#include "core/frame/pose.h"
#include "core/image/image.h"

enum { SIM_WIDTH = 320, SIM_HEIGHT = 240, SIM_EVERY_ROOM = -1 };

enum sim_light { SIM_DAY, SIM_CLOUDY, SIM_DUSK, SIM_NIGHT, SIM_DARK, SIM_LIGHT_COUNT };

struct sim_settings {
    uint64_t seed; /* varies the path, the speed and the gaze, never the flat */
    enum sim_light light;
    int frames;    /* 0 for one lap */
    int room;      /* the room to circle in, or SIM_EVERY_ROOM */
    bool reversed; /* drive the other way round */
    bool has_odometry;
    int kidnap; /* the first frame after the robot was carried a third of a lap on; 0 for never */
};

/* "sim", or anything that starts with "sim:". */
bool sim_is_named(const char *name);
/* Reads "sim" or "sim:seed=2,light=dusk,frames=100,room=kitchen,direction=back", which
 * may also have "odometry=on" and "kidnap=50". */
bool sim_parse(const char *name, struct sim_settings *settings, struct error *error);

struct sim;

/* Read-only once made, so threads may share one. */
struct sim *sim_new(const struct sim_settings *settings, struct error *error);
void sim_free(struct sim *sim);

int sim_frame_count(const struct sim *sim);
struct pose sim_pose(const struct sim *sim, int frame);
/* What the wheels count from the frame before to this one: the true motion with a scale error,
 * drift and noise. Nothing for frame 0, nor while the robot is carried. */
struct pose sim_wheel_motion(const struct sim *sim, int frame);
const char *sim_room_name(struct pose pose);

/* The field of view is fixed across the width, and pixels are square. The height is at most
 * MAX_WORKING_SIDE. */
void sim_render(const struct sim *sim, int frame, const struct image *target);
