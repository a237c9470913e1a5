/* The JSON of the messages about frames.
 *
 * It is written directly: with Jansson objects, these messages cost more than all else that the
 * daemon does around the recogniser. Jansson still quotes every name. Each function returns the end
 * of what it wrote. The limits on rooms and embeddings keep that under half of MAX_MESSAGE_BYTES.
 */
#pragma once

#include "daemon/pipeline/stages.h"

/* These two write from `seq` to the closing brace. `run` is the present one. */
char *serialiser_write_event(char *out, const struct event *event, const char *run);
char *serialiser_write_embedding(char *out, const struct event *event);

enum { MAX_LOCATION_BYTES = 2048 };

/* The fields of a `pose` message from `state` on. */
char *serialiser_write_location(char *out, const struct location *location);
