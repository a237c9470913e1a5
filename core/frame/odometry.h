/* Noticing that wheel odometry has reset, for tours and the daemon alike.
 *
 * A reset shows as a return to exactly zero, or as a step that no robot could drive. A robot that
 * is carried shows no step at all: its wheels stand still, so only the camera can notice a
 * kidnapping. */
#pragma once

#include "core/frame/pose.h"

/* Whether two readings, `seconds` apart, belong to different epochs of odometry. */
bool odometry_has_reset(struct pose before, struct pose after, double seconds);
