#include "clients/ros2/transforms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINKS = 1024, MAX_CHAIN = 32, MAX_FRAME_NAME_BYTES = 128 };

#define MAX_LINK_AGE (5 * NANOSECONDS_PER_SECOND)
#define STATIC_STAMP INT64_MAX

typedef ROS(geometry_msgs, Vector3) vector;
typedef ROS(geometry_msgs, Quaternion) quaternion;
typedef ROS(geometry_msgs, Transform) rigid;

struct link {
    char child[MAX_FRAME_NAME_BYTES], parent[MAX_FRAME_NAME_BYTES];
    int64_t stamp;
    rigid transform;
};

struct transforms {
    const char *map_frame, *base_frame;
    int count;
    struct link links[MAX_LINKS];
};

struct transforms *transforms_new(const char *map_frame, const char *base_frame,
                                  struct error *error)
{
    struct transforms *transforms = allocate(1, sizeof *transforms, error);
    if (transforms) {
        transforms->map_frame = frame_name(map_frame);
        transforms->base_frame = frame_name(base_frame);
    }
    return transforms;
}

void transforms_free(struct transforms *transforms)
{
    free(transforms);
}

static int find(const struct transforms *transforms, const char *child)
{
    for (int i = 0; i < transforms->count; i++)
        if (!strcmp(transforms->links[i].child, child))
            return i;
    return -1;
}

/* Trackers name a new frame for each object, so the oldest link makes room. */
static int make_room(struct transforms *transforms)
{
    if (transforms->count < MAX_LINKS)
        return transforms->count++;
    int oldest = 0;
    for (int i = 1; i < MAX_LINKS; i++)
        if (transforms->links[i].stamp < transforms->links[oldest].stamp)
            oldest = i;
    return oldest;
}

void transforms_add(struct transforms *transforms,
                    const ROS(geometry_msgs, TransformStamped) * transform, bool is_static)
{
    const char *child = frame_name(transform->child_frame_id);
    int index = find(transforms, child);
    struct link *link = &transforms->links[index < 0 ? make_room(transforms) : index];
    snprintf(link->child, sizeof link->child, "%s", child);
    snprintf(link->parent, sizeof link->parent, "%s", frame_name(transform->header.frame_id));
    link->stamp = is_static ? STATIC_STAMP : ros_time_nanoseconds(transform->header.stamp);
    link->transform = transform->transform;
}

bool transforms_name_base(const struct transforms *transforms)
{
    for (int i = 0; i < transforms->count; i++)
        if (!strcmp(transforms->links[i].parent, transforms->base_frame))
            return true;
    return find(transforms, transforms->base_frame) >= 0;
}

/* The Hamilton product. */
static quaternion multiply(quaternion a, quaternion b)
{
    return (quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

/* (t, q) (u, r) = (t + q u q*, q r) */
static rigid compose(rigid outer, rigid inner)
{
    quaternion q = outer.rotation;
    vector t = outer.translation, u = inner.translation;
    quaternion turned =
        multiply(multiply(q, (quaternion){u.x, u.y, u.z, 0}), (quaternion){-q.x, -q.y, -q.z, q.w});
    return (rigid){{t.x + turned.x, t.y + turned.y, t.z + turned.z}, multiply(q, inner.rotation)};
}

bool transforms_pose(const struct transforms *transforms, struct pose *pose, int64_t *stamp)
{
    rigid whole = {.rotation.w = 1};
    *stamp = STATIC_STAMP;
    const char *frame = transforms->base_frame;
    for (int length = 0; strcmp(frame, transforms->map_frame) != 0; length++) {
        int index = find(transforms, frame);
        if (index < 0 || length == MAX_CHAIN)
            return false;
        const struct link *link = &transforms->links[index];
        if (*stamp == STATIC_STAMP)
            *stamp = link->stamp;
        if (link->stamp != STATIC_STAMP && llabs(link->stamp - *stamp) > MAX_LINK_AGE)
            return false;
        whole = compose(link->transform, whole);
        frame = link->parent;
    }
    vector at = whole.translation;
    *pose = pose_from_ros(&(ROS(geometry_msgs, Pose)){{at.x, at.y, at.z}, whole.rotation});
    return *stamp != STATIC_STAMP;
}
