#include "core/experiment/averages.h"

#include <math.h>
#include <stdlib.h>

/* A choice is a point of a grid, or the recipe's own value. */
struct poll {
    double values[MAX_GRID_POINTS + 1];
    int votes[MAX_GRID_POINTS + 1], count, winner;
};

static void vote(struct poll *poll, double value)
{
    int i = 0;
    while (i < poll->count && poll->values[i] != value)
        i++;
    poll->count += i == poll->count;
    poll->values[i] = value;
    if (++poll->votes[i] > poll->votes[poll->winner])
        poll->winner = i;
}

struct average experiment_average(const struct experiment *experiment, int recipe, int fraction,
                                  const int *pairs, int pair_count)
{
    const struct experiment_plan *plan = &experiment->plan;
    struct average average = {0};
    struct poll gammas = {0}, costs = {0};
    double squares = 0;
    pair_count = pairs ? pair_count : experiment->pair_count;
    for (int repeat = 0; repeat < plan->repeats; repeat++) {
        double accuracy = 0;
        for (int i = 0; i < pair_count; i++) {
            const struct trial *trial =
                experiment_trial(experiment, recipe, fraction, pairs ? pairs[i] : i, repeat);
            accuracy += (double)trial->accuracy / pair_count;
            vote(&gammas, trial->gamma);
            vote(&costs, trial->cost);
            for (int gamma = 0; gamma < plan->gammas.count; gamma++)
                average.by_gamma[gamma] +=
                    (double)trial->by_gamma[gamma] / pair_count / plan->repeats;
        }
        double step = accuracy - average.accuracy; /* Welford's update */
        average.accuracy += step / (repeat + 1);
        squares += step * (accuracy - average.accuracy);
    }
    average.deviation = plan->repeats > 1 ? sqrt(squares / (plan->repeats - 1)) : NAN;
    average.gamma = gammas.values[gammas.winner];
    average.cost = costs.values[costs.winner];
    return average;
}

static int compare_ease(const void *first, const void *second, void *eases)
{
    int one = *(const int *)first, other = *(const int *)second;
    double gap = ((double *)eases)[other] - ((double *)eases)[one];
    return gap == 0 ? one - other : (gap > 0) - (gap < 0);
}

void experiment_rank_pairs(const struct experiment *experiment, int *pairs)
{
    double eases[MAX_EXPERIMENT_TOURS * MAX_EXPERIMENT_TOURS] = {0};
    for (int pair = 0; pair < experiment->pair_count; pair++) {
        pairs[pair] = pair;
        for (int recipe = 0; recipe < experiment->plan.recipe_count; recipe++)
            for (int fraction = 0; fraction < experiment->plan.fractions.count; fraction++)
                eases[pair] += experiment_average(experiment, recipe, fraction, &pair, 1).accuracy;
    }
    qsort_r(pairs, experiment->pair_count, sizeof *pairs, compare_ease, eases);
}
