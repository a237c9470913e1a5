/* The robot's recent poses, for looking up where it was when a frame was captured. One thread at a
 * time. */
#pragma once

#include "clients/ros2/poses/pose.h"
#include "core/base/error.h"

struct trail;

/* Stretches are numbered upwards from `first_stretch`. */
struct trail *trail_new(uint64_t first_stretch, struct error *error);
void trail_free(struct trail *trail);

/* Refuses a pose that is not finite or has no orientation. A new stretch begins with a change of
 * frame, a step back in time, or a jump that no robot could drive. */
bool trail_add(struct trail *trail, const struct pose *pose, struct error *error);

/* Ends the present stretch. */
void trail_cut(struct trail *trail);
uint64_t trail_stretch(const struct trail *trail);

enum trail_answer { TRAIL_FOUND, TRAIL_NOT_YET, TRAIL_NEVER };

/* Interpolates between the poses either side of `stamp`, if they are near enough to each other for
 * that to be safe. Never extrapolates. */
enum trail_answer trail_find(const struct trail *trail, int64_t stamp, struct pose *pose);
