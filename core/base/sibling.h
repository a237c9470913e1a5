/* Finds another of our programs: that of the same build or installation, whatever PATH says. */
#pragma once

#include "core/base/error.h"

#include <limits.h>

bool sibling_program(const char *name, char path[PATH_MAX], struct error *error);
