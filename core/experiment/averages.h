/* An experiment's trials, averaged. */
#pragma once

#include "core/experiment/experiment.h"

struct average {
    double accuracy;
    double deviation;   /* the standard deviation between repeats; NAN with only one */
    double gamma, cost; /* the commonest choices */
    double by_gamma[MAX_GRID_POINTS];
};

/* Over the repeats, and over `pair_count` of the pairs; over all of them if `pairs` is NULL. */
struct average experiment_average(const struct experiment *experiment, int recipe, int fraction,
                                  const int *pairs, int pair_count);

/* Writes the number of every pair, by falling accuracy over all recipes and fractions. */
void experiment_rank_pairs(const struct experiment *experiment, int *pairs);
