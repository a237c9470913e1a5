/* The reply to `map`: the model's taught route, in columns so that a long one stays small. */
#pragma once

#include "daemon/pipeline/engine.h"

/* `engine` may be NULL. */
void route_add_fields(const struct engine *engine, json_t *reply);
