#include "core/image/camera_setup.h"

#include "core/base/numbers.h"

#include <strings.h>

static const char *const names[] = {
    [MOUNT_FORWARD] = "forward", [MOUNT_UP] = "up", [MOUNT_PANORAMA] = "panorama"};

const char *mount_name(enum mount mount)
{
    return names[mount];
}

bool mount_parse(const char *text, enum mount *mount, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(text, names[i])) {
            *mount = i;
            return true;
        }
    return fail(error, "mount takes one of forward, up, panorama, not '%s'", text);
}

bool camera_setup_change(struct camera_setup *setup, const char *mount, const char *crop,
                         struct error *error)
{
    return (!mount || !*mount || mount_parse(mount, &setup->mount, error)) &&
           (!crop || !*crop || crop_parse(crop, &setup->crop, error));
}
