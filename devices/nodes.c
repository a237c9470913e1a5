#include "devices/nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool camera_fault_from_errno(struct camera_fault *fault, const char *path, const char *action)
{
    struct error *error = &fault->error;
    switch (errno) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        fault->state = SOURCE_ABSENT;
        return fail(error,
                    "%s is not there: plug the camera in, or name one that 'roomctl cameras' "
                    "lists as the source",
                    path);
    case EBUSY:
        fault->state = SOURCE_BUSY;
        return fail(error,
                    "%s is in use by another program: stop that, or have it push its frames to a "
                    "zmq: source",
                    path);
    case EACCES:
        fault->state = SOURCE_FORBIDDEN;
        return fail(error, "%s may not be opened by this user: add the user to the group 'video'",
                    path);
    case EPERM:
        fault->state = SOURCE_FORBIDDEN;
        return fail(error,
                    "%s is barred by a sandbox: allow the device in the container or the unit; if "
                    "the videodev module was loaded after roomd started, restart roomd",
                    path);
    case ENOSPC:
        fault->state = SOURCE_FAULTY;
        return fail(error,
                    "%s has too little USB bandwidth: use another port, or set a smaller or an "
                    "MJPG camera mode",
                    path);
    default:
        fault->state = SOURCE_FAULTY;
        return fail(error, "%s failed to %s (%s): if this lasts, check its cable and 'dmesg'", path,
                    action, strerror(errno));
    }
}

static int by_number(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void video_nodes_list(glob_t *nodes)
{
    *nodes = (glob_t){0};
    if (glob("/dev/video[0-9]*", GLOB_NOSORT, NULL, nodes) == 0)
        qsort(nodes->gl_pathv, nodes->gl_pathc, sizeof *nodes->gl_pathv, by_number);
}

/* The Raspberry Pi's image signal processors work from memory to memory, but on separate output and
 * capture nodes, which no flag tells from a camera's. */
static bool is_image_processor(const struct v4l2_capability *capability)
{
    const char *driver = (const char *)capability->driver;
    return !strcmp(driver, "pispbe") || !strcmp(driver, "bcm2835-isp");
}

bool video_node_classify(struct video_node *node, const char *path, struct camera_fault *fault)
{
    const struct v4l2_capability *capability = &node->capability;
    /* `capabilities` covers the whole device, and would pass a webcam's metadata node. */
    uint32_t can = capability->capabilities & V4L2_CAP_DEVICE_CAPS ? capability->device_caps
                                                                   : capability->capabilities;
    if (!(can & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) ||
        !(can & V4L2_CAP_STREAMING) || is_image_processor(capability)) {
        fault->state = SOURCE_UNSUPPORTED;
        return fail(&fault->error, "%s streams no video: name one that 'roomctl cameras' lists",
                    path);
    }
    node->buffer_type = can & V4L2_CAP_VIDEO_CAPTURE ? V4L2_BUF_TYPE_VIDEO_CAPTURE
                                                     : V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
    node->needs_pipeline = can & V4L2_CAP_IO_MC;
    return true;
}

bool video_node_open(struct video_node *node, const char *path, struct camera_fault *fault)
{
    *node = (struct video_node){
        .descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY),
    };
    if (node->descriptor < 0)
        return camera_fault_from_errno(fault, path, "open");
    if (ioctl(node->descriptor, VIDIOC_QUERYCAP, &node->capability) < 0 && errno == ENODEV)
        camera_fault_from_errno(fault, path, "describe itself");
    else if (video_node_classify(node, path, fault))
        return true;
    close(node->descriptor);
    node->descriptor = -1;
    return false;
}

static void append_attribute(const char *folder, const char *name, struct node_identity *identity)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *end = identity->text + strlen(identity->text);
    if (!fgets(end, 64, file))
        *end = '\0';
    fclose(file);
}

bool video_node_identify(const char *path, struct node_identity *identity)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISCHR(status.st_mode))
        return false;
    char folder[64], device[128];
    snprintf(folder, sizeof folder, "/sys/dev/char/%u:%u", major(status.st_rdev),
             minor(status.st_rdev));
    snprintf(device, sizeof device, "%s/device", folder);
    if (!realpath(device, identity->text))
        identity->text[0] = '\0'; /* a virtual camera is on no port */
    append_attribute(folder, "name", identity);
    append_attribute(folder, "index", identity);
    return identity->text[0];
}

bool video_node_find(const struct node_identity *identity, char path[PATH_MAX])
{
    glob_t nodes;
    video_nodes_list(&nodes);
    bool found = false;
    for (size_t i = 0; i < nodes.gl_pathc && !found; i++) {
        struct node_identity other;
        found = video_node_identify(nodes.gl_pathv[i], &other) &&
                strcmp(other.text, identity->text) == 0;
        if (found)
            snprintf(path, PATH_MAX, "%s", nodes.gl_pathv[i]);
    }
    globfree(&nodes);
    return found;
}
