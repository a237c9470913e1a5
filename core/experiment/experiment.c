#include "core/experiment/experiment.h"

#include "core/base/limits.h"
#include "core/experiment/sweep.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct course {
    struct experiment *experiment;
    const struct tour *tour;
    const struct progress *progress;
    int tests_per_draw;
};

bool experiment_whitens(const struct recipe *recipe)
{
    return recipe_has(recipe, INVARIANCE_SHIFT) && recipe->gamma != 0;
}

bool experiment_sweeps_gamma(const struct experiment_plan *plan, int recipe)
{
    return experiment_whitens(&plan->recipes[recipe]) && isnan(plan->recipes[recipe].gamma);
}

static bool has_only_the_papers_steps(const struct recipe *recipe)
{
    return !(recipe->invariances & ~(1 << INVARIANCE_SHIFT)) && !recipe->unit_length &&
           !recipe->spread_labels && !recipe->hmm_states &&
           (recipe->features.shift || !experiment_whitens(recipe));
}

bool experiment_check(const struct experiment_plan *plan, int recording_count, struct error *error)
{
    if (plan->protocol == PROTOCOL_VIDEO_VS_VIDEO &&
        (recording_count < 2 || recording_count > MAX_EXPERIMENT_TOURS))
        return fail(error, "video-vs-video needs from two to %d tours", MAX_EXPERIMENT_TOURS);
    if (plan->protocol == PROTOCOL_RANDOM && plan->fractions.values[plan->fractions.count - 1] == 1)
        return fail(error, "a fraction of 1 leaves no frames to test on");
    for (const struct recipe *recipe = plan->recipes; recipe < plan->recipes + plan->recipe_count;
         recipe++)
        if (!has_only_the_papers_steps(recipe))
            return fail(
                error,
                "the recipe %s goes beyond the papers' steps, whose one invariance is a "
                "shift between regions; measure it with 'train --label-fraction' and 'eval'",
                recipe->name);
    return true;
}

static bool check_shared_rooms(const struct tour *tour, const char *const *names,
                               int recording_count, struct error *error)
{
    bool visits[MAX_EXPERIMENT_TOURS][MAX_ROOMS] = {{false}};
    for (int i = 0; i < tour->frame_count; i++)
        if (tour->frames[i].room != NO_ROOM)
            visits[tour->frames[i].recording][tour->frames[i].room] = true;
    for (int one = 0; one < recording_count; one++) {
        for (int other = 0; other < one; other++) {
            bool shared = false;
            for (int room = 0; room < tour->room_count; room++)
                shared |= visits[one][room] && visits[other][room];
            if (!shared)
                return fail(error, "%s and %s have no labelled room in common", names[other],
                            names[one]);
        }
    }
    return true;
}

static bool check_labels(const struct experiment_plan *plan, const struct tour *tour,
                         const char *const *names, int recording_count, struct error *error)
{
    if (tour->room_count < 2)
        return fail(error, "an experiment needs frames of two or more rooms");
    if (plan->protocol == PROTOCOL_RANDOM) {
        struct draw most = {ALL_RECORDINGS, plan->fractions.values[plan->fractions.count - 1], 0};
        struct arena arena = {0};
        struct split split;
        bool ok = split_draw(&split, tour, most, plan->seed, &arena, error);
        arena_free(&arena);
        return ok && (split.tests[0].count ||
                      fail(error, "a fraction of %g leaves no frames to test on", most.fraction));
    }
    return check_shared_rooms(tour, names, recording_count, error);
}

static bool run_draw(const struct course *course, const struct embedded_tour *embedded, int recipe,
                     int fraction, int first_pair, int repeat, struct error *error)
{
    const struct experiment *experiment = course->experiment;
    const struct experiment_plan *plan = &experiment->plan;
    struct draw draw = {experiment->pairs[first_pair].train, plan->fractions.values[fraction],
                        repeat};
    struct arena arena = {0};
    struct split split;
    struct trial trials[MAX_EXPERIMENT_TOURS] = {0};
    bool ok = split_draw(&split, course->tour, draw, plan->seed, &arena, error) &&
              sweep_run(plan, recipe, course->tour, embedded, &split, trials, error);
    for (int i = 0; i < course->tests_per_draw; i++)
        *experiment_trial(experiment, recipe, fraction, first_pair + i, repeat) = trials[i];
    arena_free(&arena);
    return ok;
}

static bool run_recipe(const struct course *course, const struct embedded_tour *embedded,
                       int recipe, struct error *error)
{
    const struct experiment_plan *plan = &course->experiment->plan;
    const int pairs = course->experiment->pair_count, fractions = plan->fractions.count;
    size_t done = 0, draws = (size_t)plan->repeats * fractions * pairs / course->tests_per_draw;
    char stage[64];
    snprintf(stage, sizeof stage, "Trying %s", plan->recipes[recipe].name);
    progress_report(course->progress, stage, 0, draws);
    for (int repeat = 0; repeat < plan->repeats; repeat++) {
        for (int pair = 0; pair < pairs; pair += course->tests_per_draw) {
            for (int fraction = 0; fraction < fractions; fraction++) {
                if (!run_draw(course, embedded, recipe, fraction, pair, repeat, error))
                    return false;
                progress_report(course->progress, stage, ++done, draws);
            }
        }
    }
    return true;
}

/* Whether the recipes differ at most in gamma, as sph and paper do. */
static bool embed_alike(const struct recipe *one, struct recipe other)
{
    other.gamma = one->gamma;
    struct recipe_setting first, second;
    for (int i = 0; recipe_describe(one, i, &first) && recipe_describe(&other, i, &second); i++)
        if (strcmp(first.value, second.value) != 0)
            return false;
    return one->width == other.width && one->height == other.height;
}

/* Or in their pyramids too, as bovw and paper do. */
static bool describe_alike(const struct recipe *one, struct recipe other)
{
    other.features.pyramid = one->features.pyramid;
    return embed_alike(one, other);
}

/* Runs the recipe `first` and all later ones that share its words. */
static bool run_family(const struct course *course, int first, struct error *error)
{
    const struct experiment_plan *plan = &course->experiment->plan;
    struct embedded_tour embeddings[MAX_RECIPES] = {0};
    const struct embedded_tour *embedding_of[MAX_RECIPES] = {0};
    int count = 0;
    for (int recipe = first; recipe < plan->recipe_count; recipe++) {
        if (!describe_alike(&plan->recipes[first], plan->recipes[recipe]))
            continue;
        int slot = 0;
        while (slot < count && !embed_alike(embeddings[slot].recipe, plan->recipes[recipe]))
            slot++;
        count += slot == count;
        embeddings[slot].recipe = &plan->recipes[recipe];
        embeddings[slot].with_tangents |= experiment_whitens(&plan->recipes[recipe]);
        embedding_of[recipe] = &embeddings[slot];
    }
    struct arena arena = {0};
    bool ok =
        tour_embed(embeddings, count, course->tour, plan->seed, course->progress, &arena, error);
    for (int recipe = first; ok && recipe < plan->recipe_count; recipe++)
        ok = !embedding_of[recipe] || run_recipe(course, embedding_of[recipe], recipe, error);
    arena_free(&arena);
    return ok;
}

static bool run_recipes(const struct course *course, struct error *error)
{
    const struct experiment_plan *plan = &course->experiment->plan;
    for (int recipe = 0; recipe < plan->recipe_count; recipe++) {
        int first = 0;
        while (!describe_alike(&plan->recipes[first], plan->recipes[recipe]))
            first++;
        if (first == recipe && !run_family(course, first, error))
            return false;
    }
    return true;
}

static void list_pairs(struct experiment *experiment, int recording_count)
{
    struct tour_pair *next = experiment->pairs;
    if (experiment->plan.protocol == PROTOCOL_RANDOM) {
        *next = (struct tour_pair){ALL_RECORDINGS, ALL_RECORDINGS};
        return;
    }
    for (int train = 0; train < recording_count; train++)
        for (int test = 0; test < recording_count; test++)
            if (test != train)
                *next++ = (struct tour_pair){train, test};
}

struct experiment *experiment_run(const struct experiment_plan *plan, const struct tour *tour,
                                  const char *const *names, int recording_count,
                                  const struct progress *progress, struct error *error)
{
    if (!experiment_check(plan, recording_count, error) ||
        !check_labels(plan, tour, names, recording_count, error))
        return NULL;
    struct experiment *experiment = allocate(1, sizeof *experiment, error);
    if (!experiment)
        return NULL;
    const bool pooled = plan->protocol == PROTOCOL_RANDOM;
    const int pairs = pooled ? 1 : recording_count * (recording_count - 1);
    const size_t trials =
        (size_t)plan->recipe_count * plan->fractions.count * pairs * plan->repeats;
    *experiment = (struct experiment){*plan,
                                      tour->frame_count,
                                      tour->room_count,
                                      pairs,
                                      allocate(pairs, sizeof(struct tour_pair), error),
                                      allocate(trials, sizeof(struct trial), error)};
    if (experiment->pairs && experiment->trials) {
        list_pairs(experiment, recording_count);
        struct course course = {experiment, tour, progress, pooled ? 1 : recording_count - 1};
        if (run_recipes(&course, error))
            return experiment;
    }
    experiment_free(experiment);
    return NULL;
}

void experiment_free(struct experiment *experiment)
{
    if (!experiment)
        return;
    free(experiment->pairs);
    free(experiment->trials);
    free(experiment);
}
