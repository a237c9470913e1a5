/* The first paper's two protocols: accuracy against the share of labelled frames, for several
 * recipes, with gamma and C chosen on validation frames. docs/experiments.md has the details. */
#pragma once

#include "core/base/progress.h"
#include "core/model/recipe.h"
#include "core/tour/tour.h"

enum { MAX_GRID_POINTS = 12, MAX_RECIPES = 8, MAX_EXPERIMENT_TOURS = 32 };
enum { ALL_RECORDINGS = -1 };

enum protocol {
    PROTOCOL_RANDOM,         /* training, validation and test frames all drawn from all tours */
    PROTOCOL_VIDEO_VS_VIDEO, /* training and validation frames from one tour, tested on each other
                              */
};

/* In rising order. */
struct grid {
    int count;
    double values[MAX_GRID_POINTS];
};

struct experiment_plan {
    enum protocol protocol;
    int recipe_count;
    struct recipe recipes[MAX_RECIPES];
    struct grid fractions;
    struct grid gammas; /* for the recipes that whiten */
    struct grid costs;  /* the SVM's C */
    int repeats;
    uint64_t seed;
};

/* One recipe, trained on one draw of labels and tested on one set of frames. */
struct trial {
    double gamma, cost; /* as chosen */
    float accuracy;
    float by_gamma[MAX_GRID_POINTS]; /* with only C chosen, if gamma is swept */
};

/* The recordings that a trial is trained and tested on. */
struct tour_pair {
    int train, test;
};

/* Read-only once run. */
struct experiment {
    struct experiment_plan plan;
    int frame_count, room_count;
    int pair_count;          /* 1 in the random protocol */
    struct tour_pair *pairs; /* of ALL_RECORDINGS in it */
    struct trial *trials;
};

/* Whether the plan can be run on that many recordings. */
bool experiment_check(const struct experiment_plan *plan, int recording_count, struct error *error);

bool experiment_whitens(const struct recipe *recipe);
/* Whether it whitens and leaves gamma open. */
bool experiment_sweeps_gamma(const struct experiment_plan *plan, int recipe);

/* `tour` joins `recording_count` recordings, whose names are for messages. */
struct experiment *experiment_run(const struct experiment_plan *plan, const struct tour *tour,
                                  const char *const *names, int recording_count,
                                  const struct progress *progress, struct error *error);
void experiment_free(struct experiment *experiment);

static inline struct trial *experiment_trial(const struct experiment *experiment, int recipe,
                                             int fraction, int pair, int repeat)
{
    const struct experiment_plan *plan = &experiment->plan;
    size_t cell = (size_t)recipe * plan->fractions.count + fraction;
    return &experiment->trials[(cell * experiment->pair_count + pair) * plan->repeats + repeat];
}
