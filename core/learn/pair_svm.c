/* libsvm's own multi-class training is these same two-class problems, one after another. Posing
 * them singly, on a Gram matrix from BLAS, uses every core and spares libsvm its sparse dot
 * products. Without probability estimates svm_train() touches no shared state. */
#include "core/learn/pair_svm.h"

#include "core/base/numbers.h"
#include "core/base/parallel.h"
#include "core/base/vectors.h"

#include <libsvm/svm.h>

enum { CACHE_MEGABYTES = 40 };
#define STOPPING_TOLERANCE 1e-3 /* libsvm's default */

struct job {
    const struct svm_samples *samples;
    const int *rooms;
    double cost;
    struct classifier *classifier;
};

bool svm_samples_prepare(struct svm_samples *samples, const struct matrix *points,
                         struct arena *arena, struct error *error)
{
    struct arena scratch = {0};
    struct matrix centred = matrix_new(points->rows, points->columns, &scratch);
    *samples =
        (struct svm_samples){*points, matrix_new(points->rows, points->rows, arena), NULL, 0};
    ARENA_ARRAY(arena, samples->mean, points->columns);
    bool ok = arena_check(&scratch, error) && arena_check(arena, error);
    if (ok) {
        /* Moving the origin changes only the biases, and keeps the products precise. */
        matrix_centre(points, &centred, samples->mean);
        matrix_add_gram(&centred, &samples->gram);
        for (int s = 0; s < points->rows; s++)
            samples->variance += matrix_row(&samples->gram, s)[s] / points->rows;
        samples->variance = MAX(samples->variance, 1e-12f);
    }
    arena_free(&scratch);
    return ok;
}

static void print_nothing(const char *text)
{
    (void)text;
}

/* A row of a precomputed kernel starts with the sample's serial number, from 1. libsvm indexes the
 * rest by serial number, and reads no terminator. */
static bool pose(struct svm_problem *problem, const struct svm_samples *samples, const int *members,
                 int first_count, struct arena *scratch, struct error *error)
{
    const size_t count = problem->l;
    struct svm_node *nodes = arena_take(scratch, count * (count + 1), sizeof *nodes);
    problem->x = arena_take(scratch, count, sizeof(struct svm_node *));
    ARENA_ARRAY(scratch, problem->y, count);
    if (!arena_check(scratch, error))
        return false;
    const double scale = 1.0 / samples->variance;
    for (int i = 0; i < problem->l; i++) {
        const float *products = matrix_row(&samples->gram, members[i]);
        problem->y[i] = i < first_count ? 1 : -1;
        problem->x[i] = nodes;
        *nodes++ = (struct svm_node){0, i + 1};
        for (int j = 0; j < problem->l; j++)
            *nodes++ = (struct svm_node){j + 1, products[members[j]] * scale};
    }
    return true;
}

static bool solve(const struct job *job, int pair, const int *members, int first_count, int count,
                  struct arena *scratch, struct error *error)
{
    const struct svm_samples *samples = job->samples;
    const int width = samples->points.columns, pairs = pair_count(job->classifier->room_count);
    struct svm_problem problem = {.l = count};
    struct svm_parameter settings = {.svm_type = C_SVC,
                                     .kernel_type = PRECOMPUTED,
                                     .cache_size = CACHE_MEGABYTES,
                                     .eps = STOPPING_TOLERANCE,
                                     .C = job->cost,
                                     .shrinking = 1};
    float *weights = arena_take(scratch, width, sizeof *weights);
    if (!pose(&problem, samples, members, first_count, scratch, error))
        return false;
    const char *complaint = svm_check_parameter(&problem, &settings);
    if (complaint)
        return fail(error, "libsvm: %s", complaint);
    struct svm_model *model = svm_train(&problem, &settings);
    for (int v = 0; v < model->l; v++) {
        const float *point = matrix_row(&samples->points, members[model->sv_indices[v] - 1]);
        float coefficient = model->sv_coef[0][v] / samples->variance;
        for (int i = 0; i < width; i++)
            weights[i] += coefficient * (point[i] - samples->mean[i]);
    }
    for (int i = 0; i < width; i++)
        job->classifier->weights[(size_t)i * pairs + pair] = weights[i];
    job->classifier->biases[pair] = -model->rho[0] - vector_dot(weights, samples->mean, width);
    svm_free_and_destroy_model(&model);
    return true;
}

static int gather(const struct job *job, int room, int *members)
{
    int count = 0;
    for (int s = 0; s < job->samples->points.rows; s++)
        if (job->rooms[s] == room)
            members[count++] = s;
    return count;
}

static bool learn_pair(void *context, size_t pair, int thread, struct error *error)
{
    (void)thread;
    const struct job *job = context;
    int first = 0, second = 1 + (int)pair;
    for (int rooms = job->classifier->room_count; second >= rooms; first++)
        second -= rooms - first - 2;
    struct arena scratch = {0};
    int *members = arena_take(&scratch, job->samples->points.rows, sizeof *members);
    bool ok = arena_check(&scratch, error);
    int first_count = ok ? gather(job, first, members) : 0;
    int second_count = ok ? gather(job, second, members + first_count) : 0;
    if (first_count && second_count)
        ok = solve(job, pair, members, first_count, first_count + second_count, &scratch, error);
    else
        job->classifier->biases[pair] = first_count ? CERTAIN_DECISION : -CERTAIN_DECISION;
    arena_free(&scratch);
    return ok;
}

bool pair_svm_learn(struct classifier *classifier, const struct svm_samples *samples,
                    const int *rooms, int room_count, double cost, struct arena *arena,
                    struct error *error)
{
    const size_t pairs = pair_count(room_count);
    *classifier = (struct classifier){.room_count = room_count, .width = samples->points.columns};
    ARENA_ARRAY(arena, classifier->weights, pairs * classifier->width);
    ARENA_ARRAY(arena, classifier->biases, pairs);
    svm_set_print_string_function(print_nothing);
    struct job job = {samples, rooms, cost, classifier};
    return arena_check(arena, error) && parallel_for(pairs, learn_pair, &job, NULL, NULL, error);
}

bool pair_svm_fit(struct classifier *classifier, const struct svm_samples *samples,
                  const int *rooms, int room_count, struct svm_settings settings,
                  struct arena *arena, struct error *error)
{
    return pair_svm_learn(classifier, samples, rooms, room_count, settings.cost, arena, error);
}
