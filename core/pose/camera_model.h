/* The calibrated camera: from a keypoint to its bearing.
 *
 * The lens follows the division model. A point (u, v), in image widths right of and below the
 * centre, is seen along the ray (f (1 + k (u² + v²)), -u, -v): forward, left and up. With k = 0
 * that is a pinhole, and k < 0 covers barrel distortion up to a fisheye. */
#pragma once

#include "core/frame/pose.h"
#include "core/keypoints/view.h"

struct camera_model {
    double focal;            /* f, in image widths; 0 if the camera is not calibrated */
    double distortion;       /* k */
    double yaw, pitch, roll; /* of the mount: to the left, downwards, and clockwise */
    double x, y;             /* the lens, in metres ahead of and left of the robot's centre */
    double aspect;           /* the picture's width / height */
};

struct vector3 {
    float x, y, z;
};

/* A camera model with its rotation worked out. */
struct unprojection {
    float focal, distortion, u_per_step, v_per_step;
    struct vector3 forward, left, up; /* the camera's axes, in the robot's */
};

struct unprojection unprojection_of(const struct camera_model *camera);

/* The ray through a keypoint, in the robot's axes. Its length is about the image widths that one
 * radian spans there. */
static inline struct vector3 unproject(const struct unprojection *lens, struct position position)
{
    const float u = position.x * lens->u_per_step, v = position.y * lens->v_per_step;
    const float w = lens->focal * (1 + lens->distortion * (u * u + v * v));
    return (struct vector3){w * lens->forward.x - u * lens->left.x - v * lens->up.x,
                            w * lens->forward.y - u * lens->left.y - v * lens->up.y,
                            w * lens->forward.z - u * lens->left.z - v * lens->up.z};
}

static inline float vector3_dot(struct vector3 a, struct vector3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector3 vector3_cross(struct vector3 a, struct vector3 b)
{
    return (struct vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Turned about the vertical, and then by the small angles `tilt_x` and `tilt_y` about x and y. */
static inline struct vector3 vector3_turn(struct vector3 a, float cosine, float sine, float tilt_x,
                                          float tilt_y)
{
    const float x = cosine * a.x - sine * a.y, y = sine * a.x + cosine * a.y;
    return (struct vector3){x + tilt_y * a.z, y - tilt_x * a.z, a.z + tilt_x * y - tilt_y * x};
}

/* Where the lens is when the robot has that pose, with the robot's heading. */
struct pose camera_model_centre(const struct camera_model *camera, struct pose robot);

/* Horizontal, in radians. */
double camera_model_field_of_view(const struct camera_model *camera);
