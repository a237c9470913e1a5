#include "core/pose/camera_model.h"

#include <math.h>

struct unprojection unprojection_of(const struct camera_model *camera)
{
    /* The columns of Rz(yaw) Ry(pitch) Rx(roll). */
    const double cy = cos(camera->yaw), sy = sin(camera->yaw), cp = cos(camera->pitch),
                 sp = sin(camera->pitch), cr = cos(camera->roll), sr = sin(camera->roll);
    return (struct unprojection){
        .focal = camera->focal,
        .distortion = camera->distortion,
        .u_per_step = 1.0 / (POSITION_STEPS * VIEW_WIDTH),
        .v_per_step = 1.0 / (POSITION_STEPS * VIEW_HEIGHT * camera->aspect),
        .forward = {cy * cp, sy * cp, -sp},
        .left = {cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr},
        .up = {cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr},
    };
}

struct pose camera_model_centre(const struct camera_model *camera, struct pose robot)
{
    return pose_compose(robot, (struct pose){camera->x, camera->y, 0});
}

double camera_model_field_of_view(const struct camera_model *camera)
{
    return 2 * atan2(0.5, camera->focal * (1 + camera->distortion / 4));
}
