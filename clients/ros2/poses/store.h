/* The pose of each keyframe, in SQLite. One thread at a time. */
#pragma once

#include "clients/ros2/poses/pose.h"
#include "core/base/error.h"

#define POSES_FILE "poses.sqlite"

/* A keyframe's identity. */
struct keyframe_id {
    char run[32];
    int64_t frame;
};

struct stored_pose {
    struct pose pose;
    char map[MAX_POSE_NAME_BYTES]; /* empty if the pose means nothing beyond its stretch */
};

struct pose_store;

/* Keeps at most the `capacity` poses added last. Refuses a foreign or newer file, untouched. */
struct pose_store *pose_store_open(const char *path, int64_t capacity, struct error *error);
void pose_store_free(struct pose_store *store);

/* Each change survives a crash of the process once it returns. A power cut may lose the latest. */
bool pose_store_add(struct pose_store *store, const struct keyframe_id *id,
                    const struct stored_pose *pose, struct error *error);
bool pose_store_remove(struct pose_store *store, const struct keyframe_id *id, struct error *error);
bool pose_store_clear(struct pose_store *store, struct error *error);

bool pose_store_find(struct pose_store *store, const struct keyframe_id *id, bool *found,
                     struct stored_pose *pose, struct error *error);
