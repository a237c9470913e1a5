/* The JSON of the messages about frames. */
#pragma once

#include "daemon/pipeline/stages.h"

/* Adds the fields of a `hint` or a `keyframe` to an object. */
void serialiser_add_place_event(json_t *message, const struct event *news);

/* Writes the fields of a label's `room` or `embedding` message, from `seq` to the closing brace,
 * and returns the end. The limits on rooms and embeddings keep it under half of MAX_MESSAGE_BYTES.
 *
 * These go out with every frame, and building a Jansson object for each would cost more than all
 * else that the daemon does around the recogniser. Their text was quoted by Jansson beforehand. */
char *serialiser_write_label(char *out, enum topic topic, int64_t sequence,
                             const struct event *news);
