/* The machine's video nodes: finding them, and telling a camera from the rest. */
#pragma once

#include "core/base/error.h"
#include "devices/state.h"

#include <glob.h>
#include <limits.h>
#include <linux/videodev2.h>
#include <stdint.h>

/* Why a camera cannot be used, and what to do about it. */
struct camera_fault {
    enum source_state state;
    struct error error;
};

/* Explains `errno` after a failure to do `action` ("open it") with `path`. Returns false. */
bool camera_fault_from_errno(struct camera_fault *fault, const char *path, const char *action);

/* /dev/video0, /dev/video1... in order of number. To globfree(). */
void video_nodes_list(glob_t *nodes);

struct video_node {
    int descriptor;       /* non-blocking, the caller's to close */
    uint32_t buffer_type; /* single-planar or multiplanar capture */
    /* Frames flow only once a library such as libcamera has set up the hardware before it. */
    bool needs_pipeline;
    struct v4l2_capability capability;
};

/* From node->capability, fills in the rest but the descriptor. Fails unless it is a camera. */
bool video_node_classify(struct video_node *node, const char *path, struct camera_fault *fault);

/* Fails unless the node can stream video. Disturbs no other user of it. */
bool video_node_open(struct video_node *node, const char *path, struct camera_fault *fault);

/* What a node keeps when it is unplugged and comes back to the same port under another number. */
struct node_identity {
    char text[PATH_MAX + 128];
};

/* Does not open the node, which would wake the camera. */
bool video_node_identify(const char *path, struct node_identity *identity);

/* The path of the node that has this identity now. */
bool video_node_find(const struct node_identity *identity, char path[PATH_MAX]);
