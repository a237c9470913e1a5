/* An experiment's results for a terminal, as JSON, and as a page of curves. */
#pragma once

#include "core/experiment/averages.h"

/* As the command line spells it. */
const char *protocol_name(enum protocol protocol);

void experiment_print(const struct experiment *experiment);
void experiment_print_json(const struct experiment *experiment, const char *const *tour_names);
bool experiment_write_curves(const struct experiment *experiment, const char *const *tour_names,
                             const char *path, struct error *error);
