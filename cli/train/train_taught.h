/* `roomctl train` with no tours: learns what the daemon recorded, and hands it the model. */
#pragma once

#include "cli/train/training.h"
#include "wire/address.h"

struct taught_options {
    struct address address;
    bool force;
    bool has_mount, has_crop; /* given by the user; else the daemon's are used */
};

// clang-format off
#define TAUGHT_OPTION_SPECS(options) \
    {"force", NULL, "with no tours: install the model even if it is poor", \
     .flag = &(options)->force}, \
    CONTROL_OPTION_SPECS(&(options)->address)
// clang-format on

/* With request.output, it writes that file and installs nothing. Returns the exit status. */
int train_taught(struct train_request request, const struct taught_options *options);
