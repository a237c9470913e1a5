/* The flat as a level camera sees it. */
#pragma once

#include "core/base/random.h"
#include "core/sim/lighting.h"

/* `random` gives the camera's shake and noise. */
void render_view(const struct textures *textures, const struct lighting *lighting, struct pose pose,
                 struct random *random, const struct image *target);
