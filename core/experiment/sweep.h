/* Steps 6 to 10 of the paper on one split, for every gamma and C. */
#pragma once

#include "core/experiment/embedded_tour.h"
#include "core/experiment/split.h"

/* Writes a trial for each of the split's tests. With no frames to validate on, gamma and C are the
 * recipe's own. */
bool sweep_run(const struct experiment_plan *plan, int recipe, const struct tour *tour,
               const struct embedded_tour *embedded, const struct split *split,
               struct trial *trials, struct error *error);
