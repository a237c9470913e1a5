/* From a rosbag to a tour: FOLDER/tour.csv, and its pictures in FOLDER/images. */
#pragma once

#include "core/base/options.h"
#include "core/base/progress.h"

#include <jansson.h>

struct import {
    struct operands bags;
    const char *folder;    /* new, or empty */
    const char *map;       /* the name to give the poses' map, or "" */
    const json_t *options; /* for the reader: topics.Options of topics.py */
    struct progress progress;
};

/* A new object with `tour`, `frames`, `posed`, `with_odometry`, `topics` and `notes`. After a
 * failure, NULL, and the folder is as it was. */
json_t *import_bag(const struct import *import, struct error *error);
