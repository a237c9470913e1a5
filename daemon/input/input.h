/* The input socket. It has no thread: whoever needs the robot's readings first takes those that
 * have come. Any thread may call. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/image.h"
#include "daemon/settings/settings.h"

#include <jansson.h>

struct input;

/* With `lossless`, a frame may wait a moment for the readings of its stamp. */
struct input *input_new(const struct settings *settings, struct gate *gate, bool lossless,
                        struct error *error);
void input_free(struct input *input);

/* Keeps senders from filling their queues while no frames come. Call it again after the seconds
 * returned. */
double input_serve(struct input *input);

/* For each new frame, after input_look_up(): sets its odometry, pose and map from the readings so
 * far. */
void input_describe(struct input *input, const struct image *image, struct frame *frame);

/* The same without a picture: for a frame not yet decoded, or for one of the last seconds, now
 * that the readings after it have come. */
void input_look_up(struct input *input, struct frame *frame);

/* Whether the robot has named a map other than the frame's. */
bool input_has_left_map(struct input *input, const struct frame *frame);

/* Adds `input` and `readings` to a status, and what is wrong with them to its `problems`. */
void input_add_status(struct input *input, json_t *status);
