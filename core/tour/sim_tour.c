/* A drive through the simulated flat as a tour. Frames are rendered when they are read. */
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/sim/sim.h"
#include "core/tour/builder.h"

#include <math.h>

struct drive {
    struct clip clip;
    struct sim *sim;
};

static bool read_view(const struct clip *clip, int64_t position, double aspect,
                      const struct image *target, struct error *error)
{
    int scale = CLAMP((target->width + SIM_WIDTH - 1) / SIM_WIDTH, 1, MAX_WORKING_SIDE / SIM_WIDTH);
    struct image view;
    if (!image_new(&view, scale * SIM_WIDTH, scale * SIM_HEIGHT, error))
        return false;
    sim_render(((const struct drive *)clip)->sim, (int)position, &view);
    image_fit(&view, clip->aspect, aspect, target);
    image_free(&view);
    return true;
}

static void close_drive(struct clip *clip)
{
    sim_free(((struct drive *)clip)->sim);
}

bool read_sim_tour(struct builder *builder, const char *name, struct error *error)
{
    struct sim_settings settings;
    struct drive *drive;
    if (!sim_parse(name, &settings, error) ||
        !(drive = builder_clip(builder, sizeof *drive, name, error)) ||
        !(drive->sim = sim_new(&settings, error)))
        return false;
    drive->clip.aspect = (double)SIM_WIDTH / SIM_HEIGHT;
    drive->clip.read = read_view;
    drive->clip.close = close_drive;
    struct frame frame = {.has_pose = true, .has_odometry = settings.has_odometry};
    for (int number = 0; number < sim_frame_count(drive->sim); number++) {
        frame.pose = sim_pose(drive->sim, number);
        if (frame.has_odometry)
            frame.odometry = pose_compose(frame.odometry, sim_wheel_motion(drive->sim, number));
        struct origin origin = {.clip = &drive->clip, .position = number, .number = number};
        builder_offer(builder, NAN);
        builder_set_odometry_epoch(builder, &frame);
        if (!builder_room(builder, sim_room_name(frame.pose), name, &frame.room, error) ||
            !builder_add(builder, frame, origin, error))
            return false;
    }
    return true;
}
