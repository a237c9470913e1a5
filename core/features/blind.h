/* Telling a dark, covered or blank view from a bare one. Needs no model. */
#pragma once

#include "core/image/image.h"

bool image_is_blind(const struct image *frame);
