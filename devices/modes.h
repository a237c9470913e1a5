/* Choosing among a camera's formats, sizes and rates.
 *
 * The choice does not depend on the model, so that a camera shows the same view when it teaches
 * and when it recognises. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

struct camera_mode {
    uint32_t fourcc, width, height;
    double fps; /* 0 if the driver does not say */
};

enum { MAX_CAMERA_MODES = 1024 };

struct camera_modes {
    struct camera_mode items[MAX_CAMERA_MODES];
    int count;
};

/* Reads "640x480", "MJPG" or both. What is not given, and everything for NULL, is 0. */
bool camera_mode_parse(const char *text, struct camera_mode *wish, struct error *error);

struct camera_mode_name {
    char text[64];
};

/* "640x480 YUYV at 15 fps", less the parts that are 0. */
struct camera_mode_name camera_mode_name(const struct camera_mode *mode);

bool fourcc_is_jpeg(uint32_t fourcc);

/* Lists each format and size that the device offers, at the best rate for using `wish->fps` frames
 * a second. A range of sizes gives its largest and the one that suits `wish`. */
void camera_modes_list(int device, uint32_t buffer_type, const struct camera_mode *wish,
                       struct camera_modes *modes);

/* The cheapest mode that fits `wish`, covers the default working size, shows the sensor's whole
 * field and keeps up. NULL if none fits. */
const struct camera_mode *camera_modes_choose(const struct camera_modes *modes,
                                              const struct camera_mode *wish);
