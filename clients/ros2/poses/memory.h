/* The pose memory: pairs each keyframe with the robot's pose at its capture, and gives that pose
 * back when a hint names the keyframe, if it still means the same. Any thread. */
#pragma once

#include "clients/ros2/poses/store.h"

struct pose_settings {
    const char *path;
    /* The name of the map in which the robot localises, or "". Poses outlast a run only if they
     * are in `map_frame` of a named map: any other frame may start anywhere next time. */
    const char *map, *map_frame;
    int64_t capacity;
};

/* As in roomd_msgs/Hint. */
enum pose_status { POSE_NONE, POSE_KNOWN, POSE_OTHER_MAP, POSE_EARLIER_RUN };

struct pose_memory;

/* The settings' text must outlive it. */
struct pose_memory *pose_memory_open(const struct pose_settings *settings, struct error *error);
void pose_memory_free(struct pose_memory *memory);

void pose_memory_observe(struct pose_memory *memory, const struct pose *pose);
/* The source of poses has left or restarted, so its odometry starts again. */
void pose_memory_source_changed(struct pose_memory *memory);

/* A keyframe may come before the pose that follows its capture; it then waits for that. */
void pose_memory_add(struct pose_memory *memory, const struct keyframe_id *id, int64_t stamp);
void pose_memory_remove(struct pose_memory *memory, const struct keyframe_id *id);
void pose_memory_clear(struct pose_memory *memory);

/* `run` is the daemon's present one. `pose` is zeroed unless the answer is POSE_KNOWN. */
enum pose_status pose_memory_recall(struct pose_memory *memory, const struct keyframe_id *id,
                                    const char *run, struct stored_pose *pose);

struct pose_health {
    int64_t stored, missed; /* keyframes, since the start, that got a pose and that got none */
    struct error problem;   /* empty when all is well */
};

/* Never waits for the disk. */
void pose_memory_health(struct pose_memory *memory, struct pose_health *health);
