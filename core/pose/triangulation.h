/* The depths of one view's keypoints, from neighbouring views whose poses are roughly known. */
#pragma once

#include "core/pose/resection.h"

/* Refines each neighbour's pose by the pictures, so that a noisy pose does not bend the landmarks,
 * and runs a depth filter over them: give the nearest first. The given poses set only the scale.
 * Writes a depth for each keypoint of `view`. `scratch` has been started with the camera. */
void triangulate(const struct kernels *kernels, struct resection *scratch,
                 const struct posed_view *view, const struct posed_view *neighbours, int count,
                 struct inverse_depth *depths);

/* How well a robot knows its pose `to`, seen from its pose `from` of a moment ago. */
struct uncertain_pose nearby_pose_prior(struct pose from, struct pose to);
