/* One eigendecomposition of the tangents serves every gamma, and one Gram matrix every C. W is
 * folded into the SVM's weights, so only the training frames are ever whitened. */
#include "core/experiment/sweep.h"

#include "core/base/numbers.h"
#include "core/learn/pair_svm.h"
#include "core/learn/whitening.h"

#include <assert.h>
#include <string.h>

enum { BATCH_FRAMES = 256 };

struct sweep {
    const struct tour *tour;
    const struct embedded_tour *embedded;
    const struct split *split;
    struct grid costs;
    int *rooms; /* of the samples */
    struct matrix samples, whitened;
    struct whitening whitening;
    struct matrix transform; /* W */
    struct matrix batch, decisions;
};

/* What one gamma gives, with its best C. */
struct fit {
    double gamma, cost;
    int validated; /* frames right */
    float accuracies[MAX_EXPERIMENT_TOURS];
};

static struct matrix gather(const struct matrix *all, const int *rows, int count, struct matrix out)
{
    out.rows = count;
    for (int i = 0; i < count; i++)
        memcpy(matrix_row(&out, i), matrix_row(all, rows[i]), all->columns * sizeof(float));
    return out;
}

static int count_right(const struct sweep *sweep, const struct classifier *classifier,
                       struct frame_list list)
{
    struct matrix decisions = sweep->decisions;
    struct matrix weights = {classifier->width, decisions.columns, classifier->weights};
    int right = 0;
    for (int first = 0; first < list.count; first += BATCH_FRAMES) {
        decisions.rows = MIN(BATCH_FRAMES, list.count - first);
        struct matrix batch =
            gather(&sweep->embedded->live, list.frames + first, decisions.rows, sweep->batch);
        matrix_multiply(&batch, &weights, &decisions);
        for (int i = 0; i < decisions.rows; i++) {
            float *row = matrix_row(&decisions, i);
            for (int pair = 0; pair < decisions.columns; pair++)
                row[pair] += classifier->biases[pair];
            right += classifier_vote(row, classifier->room_count) ==
                     sweep->tour->frames[list.frames[first + i]].room;
        }
    }
    return right;
}

/* A classifier of embeddings that are not whitened. */
static bool learn_classifier(const struct sweep *sweep, const struct svm_samples *samples,
                             bool whitened, double cost, struct classifier *classifier,
                             struct arena *arena, struct error *error)
{
    if (!pair_svm_fit(classifier, samples, sweep->rooms, sweep->tour->room_count,
                      (struct svm_settings){.cost = cost,
                                            .squared_loss = sweep->embedded->recipe->squared_loss},
                      arena, error))
        return false;
    if (!whitened)
        return true;
    struct matrix weights = {classifier->width, sweep->decisions.columns, classifier->weights};
    struct matrix folded = matrix_new(weights.rows, weights.columns, arena);
    if (!arena_check(arena, error))
        return false;
    matrix_multiply(&sweep->transform, &weights, &folded);
    classifier->weights = folded.values;
    return true;
}

static bool fit_gamma(const struct sweep *sweep, double gamma, struct fit *fit, struct error *error)
{
    if (gamma > 0) {
        if (!whitening_matrix(&sweep->whitening, gamma, &sweep->transform, error))
            return false;
        matrix_multiply(&sweep->samples, &sweep->transform, &sweep->whitened);
    }
    const struct split *split = sweep->split;
    struct arena arena = {0};
    struct svm_samples samples;
    struct classifier best = {0}, tried;
    *fit = (struct fit){.gamma = gamma};
    assert(sweep->costs.count > 0);
    bool ok = svm_samples_prepare(&samples, gamma > 0 ? &sweep->whitened : &sweep->samples, &arena,
                                  error);
    for (int i = 0; ok && i < sweep->costs.count; i++) {
        double cost = sweep->costs.values[i];
        ok = learn_classifier(sweep, &samples, gamma > 0, cost, &tried, &arena, error);
        int validated = ok ? count_right(sweep, &tried, split->validation) : -1;
        if (i == 0 || validated > fit->validated) {
            fit->validated = validated;
            fit->cost = cost;
            best = tried;
        }
    }
    for (int i = 0; ok && i < split->test_count; i++)
        fit->accuracies[i] =
            (float)count_right(sweep, &best, split->tests[i]) / split->tests[i].count;
    arena_free(&arena);
    return ok;
}

static bool learn_whitening(struct sweep *sweep, const struct recipe *recipe, struct arena *arena,
                            struct error *error)
{
    const struct frame_list training = sweep->split->training;
    const int width = sweep->samples.columns;
    struct matrix scatter = matrix_new(width, width, arena);
    sweep->transform = matrix_new(width, width, arena);
    sweep->whitened = matrix_new(training.count, width, arena);
    if (!arena_check(arena, error))
        return false;
    struct matrix tangents =
        gather(&sweep->embedded->tangents, training.frames, training.count, sweep->whitened);
    matrix_add_scatter(&tangents, &scatter);
    return whitening_learn(&sweep->whitening, &scatter, recipe, sweep->embedded->dimensions, arena,
                           error);
}

static bool gather_samples(struct sweep *sweep, struct arena *arena, struct error *error)
{
    const struct frame_list training = sweep->split->training;
    const int width = sweep->embedded->training.columns;
    ARENA_ARRAY(arena, sweep->rooms, training.count);
    sweep->samples = matrix_new(training.count, width, arena);
    sweep->batch = matrix_new(BATCH_FRAMES, width, arena);
    sweep->decisions = matrix_new(BATCH_FRAMES, pair_count(sweep->tour->room_count), arena);
    if (!arena_check(arena, error))
        return false;
    gather(&sweep->embedded->training, training.frames, training.count, sweep->samples);
    for (int i = 0; i < training.count; i++)
        sweep->rooms[i] = sweep->tour->frames[training.frames[i]].room;
    return true;
}

bool sweep_run(const struct experiment_plan *plan, int recipe, const struct tour *tour,
               const struct embedded_tour *embedded, const struct split *split,
               struct trial *trials, struct error *error)
{
    const struct recipe *own = &plan->recipes[recipe];
    const bool validates = split->validation.count > 0;
    const int swept = experiment_sweeps_gamma(plan, recipe) ? plan->gammas.count : 0;
    struct sweep sweep = {.tour = tour, .embedded = embedded, .split = split};
    sweep.costs = validates ? plan->costs : (struct grid){1, {own->cost}};
    struct arena arena = {0};
    bool ok = gather_samples(&sweep, &arena, error) &&
              (!experiment_whitens(own) || learn_whitening(&sweep, own, &arena, error));

    struct fit best = {.validated = -1}, fit;
    for (int gamma = 0; ok && gamma < swept; gamma++) {
        ok = fit_gamma(&sweep, plan->gammas.values[gamma], &fit, error);
        for (int i = 0; ok && i < split->test_count; i++)
            trials[i].by_gamma[gamma] = fit.accuracies[i];
        if (ok && fit.validated > best.validated)
            best = fit;
    }
    if (ok && (!swept || !validates))
        ok = fit_gamma(&sweep, experiment_whitens(own) ? recipe_gamma(own, 1) : 0, &best, error);
    for (int i = 0; ok && i < split->test_count; i++) {
        trials[i].gamma = best.gamma;
        trials[i].cost = best.cost;
        trials[i].accuracy = best.accuracies[i];
    }
    arena_free(&arena);
    return ok;
}
