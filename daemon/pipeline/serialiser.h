/* The JSON of the messages about frames. */
#pragma once

#include "daemon/pipeline/stages.h"

/* The fields of a `pose`, a `hint` or a `keyframe`, from `seq` on. */
json_t *serialiser_fields(const struct event *event, const char *run);

/* These write from `seq` to the closing brace, and return the end. The limits on rooms and
 * embeddings keep that under half of MAX_MESSAGE_BYTES.
 *
 * A Jansson object for each label would cost more than all else that the daemon does around the
 * recogniser. The names in it were quoted by Jansson beforehand. */
char *serialiser_write_room(char *out, const struct event *event);
char *serialiser_write_embedding(char *out, const struct event *event);
