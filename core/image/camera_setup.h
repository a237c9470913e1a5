/* What the user says of the camera. Training and the daemon must agree on it, so a model keeps it
 * in its recipe. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/crop.h"

/* Zeroed: the whole picture of a camera that looks ahead. */
struct camera_setup {
    enum mount mount;
    struct crop crop;
};

/* "forward", "up" or "panorama". */
const char *mount_name(enum mount mount);
bool mount_parse(const char *text, enum mount *mount, struct error *error);

/* Changes what is given: each text may be NULL or empty. */
bool camera_setup_change(struct camera_setup *setup, const char *mount, const char *crop,
                         struct error *error);
