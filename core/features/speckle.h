/* The dots of a depth camera's projector. They travel with the camera, and would be every keypoint.
 */
#pragma once

#include "core/image/image.h"

/* Whether tiny bright specks cover the picture. */
bool image_is_speckled(const struct image *image);

/* `clean` has the size of `image`, which is no wider than MAX_WORKING_SIDE. */
void image_despeckle(const struct image *image, const struct image *clean);
