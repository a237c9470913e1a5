/* What `train` and `inspect` say about a model. */
#pragma once

#include "core/model/model.h"

#include <jansson.h>

/* The share of held-out frames that were right; NAN if none could be checked. */
double summary_accuracy(const struct model_summary *summary);

/* The rooms, their accuracy on held-out stretches and their confusions, on standard output. */
void summary_print(const struct model_summary *summary);

/* The same and every parameter, as a new object to which a command may add. */
json_t *summary_json(const struct model_summary *summary);
