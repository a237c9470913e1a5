/* The fields of the messages about frames, added to a JSON object. */
#pragma once

#include "daemon/pipeline/stages.h"

/* `topic` is the news's own, or TOPIC_EMBEDDING for the second message of a label. */
void fields_add(json_t *message, enum topic topic, const struct news *news);
