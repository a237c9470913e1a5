/* The last few revisits, each with the pictures and places of its two frames where the console saw
 * them. A hint carries neither, so those of keyframes are remembered here. Its size is bounded. One
 * thread at a time. */
#pragma once

#include "wire/control.h"
#include "wire/feed.h"

struct revisits;

struct revisits *revisits_new(struct error *error);
void revisits_free(struct revisits *revisits);

/* Takes note of `pose`, `keyframe` and `hint` messages. */
void revisits_follow(struct revisits *revisits, const struct feed_message *message);

void revisits_keep_picture(struct revisits *revisits, const char *run, int64_t frame,
                           const struct attachment *jpeg);

/* A copy, to free(), of a picture that a report named. */
bool revisits_picture(const struct revisits *revisits, const char *id, struct attachment *jpeg,
                      struct error *error);

/* A new list of hints, oldest first. Each has its time as `captured`, the `count` of hints that it
 * stands for, and where known the `pictures` and `places` of the keyframe and the frame. */
json_t *revisits_report(struct revisits *revisits);
