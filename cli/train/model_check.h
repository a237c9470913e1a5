/* Whether a freshly trained model is fit to install, by its cross-validation. */
#pragma once

#include "core/model/model.h"

#include <jansson.h>

/* False, with a clause that names the rooms at fault, if the model is clearly poor. */
bool model_check(const struct model_summary *summary, struct error *reason);

/* Adds `poor` (that clause, or null) and `failing_rooms`. */
void model_check_add_fields(const struct model_summary *summary, json_t *object);
