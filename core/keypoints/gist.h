/* A global descriptor: the square roots of coarse histograms of gradient orientations. */
#pragma once

#include "core/keypoints/gradient_integral.h"
#include "core/keypoints/view.h"

void gist_compute(const struct gradient_integral *integral, uint8_t gist[GIST_BYTES]);
