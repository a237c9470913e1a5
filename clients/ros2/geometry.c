#include "clients/ros2/geometry.h"

#include <math.h>

/* Where x, y and yaw are among the six axes of a ROS covariance. */
static const int AXES[3] = {0, 1, 5};

struct pose pose_from_ros(const ROS(geometry_msgs, Pose) * pose)
{
    ROS(geometry_msgs, Quaternion) q = pose->orientation;
    double along = q.w * q.w + q.x * q.x, across = q.y * q.y + q.z * q.z;
    double yaw = atan2(2 * (q.w * q.z + q.x * q.y), along - across);
    return (struct pose){pose->position.x, pose->position.y, along + across > 0.25 ? yaw : NAN};
}

void covariance_from_ros(const double ros[36], double covariance[3][3])
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            covariance[row][column] = ros[6 * AXES[row] + AXES[column]];
}

ROS(geometry_msgs, PoseWithCovariance) pose_to_ros(const struct uncertain_pose *pose)
{
    struct pose mean = pose->mean;
    ROS(geometry_msgs, PoseWithCovariance)
    ros = {.pose = {{mean.x, mean.y, 0}, {0, 0, sin(mean.heading / 2), cos(mean.heading / 2)}}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            ros.covariance[6 * AXES[row] + AXES[column]] = pose->covariance[row][column];
    return ros;
}

bool pose_from_json(const json_t *object, struct uncertain_pose *pose)
{
    const json_t *covariance = json_object_get(object, "covariance");
    pose->mean = (struct pose){field_number(object, "x"), field_number(object, "y"),
                               field_number(object, "heading")};
    for (int i = 0; i < 9; i++)
        pose->covariance[i / 3][i % 3] = json_number_value(json_array_get(covariance, i));
    return json_is_number(json_object_get(object, "x"));
}
