/* Whole folders. Errors name the path. */
#pragma once

#include "core/base/error.h"

/* Like rm -rf: a missing path is no failure, and of a link only the link goes. */
bool folder_delete(const char *path, struct error *error);
