/* libsvm's own multi-class training is these same two-class problems, one after another. Posing
 * them singly, on a Gram matrix from BLAS, uses every core and spares libsvm its sparse dot
 * products. Without probability estimates svm_train() touches no shared state. */
#include "core/learn/pair_svm.h"

#include "core/base/numbers.h"
#include "core/base/parallel.h"
#include "core/base/vectors.h"

#include <libsvm/svm.h>

/* Up to this many rooms the primal form is the smaller and the faster. */
enum { MOST_PRIMAL_ROOMS = 2 * SHORTLIST, CACHE_MEGABYTES = 40 };
#define STOPPING_TOLERANCE 1e-3 /* libsvm's default */
#define HARD_MARGIN_COST 1e30

struct job {
    const struct svm_samples *samples;
    struct svm_settings settings;
    struct classifier *classifier;
    int *members;    /* the samples that have a room, by room */
    int32_t *starts; /* of each room among them */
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

static int room_size(const struct job *job, int room)
{
    return job->starts[room + 1] - job->starts[room];
}

/* A row of a precomputed kernel starts with the sample's serial number, from 1. libsvm indexes the
 * rest by serial number, and reads no terminator. The 2-norm soft margin is a hard margin on the
 * kernel K + I / C. */
static bool pose(struct svm_problem *problem, const struct job *job, const int *members,
                 int first_count, struct arena *scratch, struct error *error)
{
    const size_t count = problem->l;
    struct svm_node *nodes = arena_take(scratch, count * (count + 1), sizeof *nodes);
    problem->x = arena_take(scratch, count, sizeof(struct svm_node *));
    ARENA_ARRAY(scratch, problem->y, count);
    if (!arena_check(scratch, error))
        return false;
    const double scale = 1.0 / job->samples->variance;
    for (int i = 0; i < problem->l; i++) {
        const float *products = matrix_row(&job->samples->gram, members[i]);
        problem->y[i] = i < first_count ? 1 : -1;
        problem->x[i] = nodes;
        *nodes++ = (struct svm_node){0, i + 1};
        for (int j = 0; j < problem->l; j++)
            *nodes++ = (struct svm_node){j + 1, products[members[j]] * scale};
        if (job->settings.squared_loss)
            problem->x[i][i + 1].value += 1 / job->settings.cost;
    }
    return true;
}

static bool solve(const struct job *job, int first, int second, struct arena *scratch,
                  struct error *error)
{
    const struct svm_samples *samples = job->samples;
    struct classifier *classifier = job->classifier;
    const int width = classifier->width, pairs = pair_count(classifier->room_count);
    const int pair = pair_index(classifier->room_count, first, second);
    const int first_count = room_size(job, first);
    struct svm_problem problem = {.l = first_count + room_size(job, second)};
    struct svm_parameter settings = {.svm_type = C_SVC,
                                     .kernel_type = PRECOMPUTED,
                                     .cache_size = CACHE_MEGABYTES,
                                     .eps = STOPPING_TOLERANCE,
                                     .C = job->settings.squared_loss ? HARD_MARGIN_COST
                                                                     : job->settings.cost,
                                     .shrinking = 1};
    float *weights = arena_take(scratch, width, sizeof *weights);
    int *members = arena_take(scratch, problem.l, sizeof *members);
    if (!arena_check(scratch, error))
        return false;
    for (int i = 0; i < problem.l; i++)
        members[i] = job->members[i < first_count ? job->starts[first] + i
                                                  : job->starts[second] + i - first_count];
    if (!pose(&problem, job, members, first_count, scratch, error))
        return false;
    const char *complaint = svm_check_parameter(&problem, &settings);
    if (complaint)
        return fail(error, "libsvm: %s", complaint);
    struct svm_model *model = svm_train(&problem, &settings);
    for (int v = 0; v < model->l; v++) {
        const int member = model->sv_indices[v] - 1;
        const float *point = matrix_row(&samples->points, members[member]);
        const float coefficient = model->sv_coef[0][v] / samples->variance;
        for (int i = 0; i < width; i++)
            weights[i] += coefficient * (point[i] - samples->mean[i]);
        if (classifier->support.count && member < first_count)
            support_coefficients(classifier, first, second)[member] = coefficient;
        else if (classifier->support.count)
            support_coefficients(classifier, second, first)[member - first_count] = -coefficient;
    }
    for (int i = 0; classifier->weights && i < width; i++)
        classifier->weights[(size_t)i * pairs + pair] = weights[i];
    classifier->biases[pair] = -model->rho[0] - vector_dot(weights, samples->mean, width);
    svm_free_and_destroy_model(&model);
    return true;
}

static bool learn_pair(void *context, size_t pair, int thread, struct error *error)
{
    (void)thread;
    const struct job *job = context;
    int first = 0, second = 1 + (int)pair;
    for (int rooms = job->classifier->room_count; second >= rooms; first++)
        second -= rooms - first - 2;
    if (!room_size(job, first) || !room_size(job, second)) {
        job->classifier->biases[pair] =
            room_size(job, first) ? CERTAIN_DECISION : -CERTAIN_DECISION;
        return true;
    }
    struct arena scratch = {0};
    bool ok = solve(job, first, second, &scratch, error);
    arena_free(&scratch);
    return ok;
}

/* Rounds the centred samples to 8 bits, and folds each one's scale into its coefficients. */
static void quantise_support(const struct job *job, const struct matrix *centred)
{
    const struct classifier *classifier = job->classifier;
    for (int room = 0; room < classifier->room_count; room++)
        for (int v = 0; v < room_size(job, room); v++) {
            const int at = job->starts[room] + v;
            const float scale =
                vector_quantise(matrix_row(centred, at), classifier->width,
                                classifier->support.vectors + (size_t)at * classifier->width, 1);
            for (int rival = 0; rival < classifier->room_count; rival++)
                support_coefficients(classifier, room, rival)[v] *= scale;
        }
}

/* A room's mean decision against the learnt rooms is linear too. `shares` gets each vector's
 * coefficient in each room's mean. */
static void average_pairs(const struct job *job, const struct matrix *shares)
{
    const struct classifier *classifier = job->classifier;
    const int room_count = classifier->room_count;
    int learnt = 0;
    for (int room = 0; room < room_count; room++)
        learnt += room_size(job, room) > 0;
    for (int room = 0; room < room_count; room++) {
        float *bias = &classifier->support.room_biases[room];
        *bias = room_size(job, room) ? 0 : -CERTAIN_DECISION;
        for (int rival = 0; room_size(job, room) && rival < room_count; rival++) {
            if (rival == room || !room_size(job, rival))
                continue;
            const int pair = pair_index(room_count, MIN(room, rival), MAX(room, rival));
            *bias += (room < rival ? 1 : -1) * classifier->biases[pair] / learnt;
            for (int v = 0; v < room_size(job, room); v++) {
                const float share = support_coefficients(classifier, room, rival)[v] / learnt;
                matrix_row(shares, job->starts[room] + v)[room] += share;
                matrix_row(shares, job->starts[room] + v)[rival] -= share;
            }
        }
    }
}

static bool complete_dual(const struct job *job, struct arena *arena, struct arena *scratch,
                          struct error *error)
{
    const int width = job->classifier->width, room_count = job->classifier->room_count;
    struct support_vectors *support = &job->classifier->support;
    struct matrix centred = matrix_new(support->count, width, scratch);
    struct matrix shares = matrix_new(support->count, room_count, scratch);
    struct matrix room_weights = matrix_new(width, room_count, arena);
    ARENA_ARRAY(arena, support->vectors, (size_t)support->count * width);
    ARENA_ARRAY(arena, support->room_biases, room_count);
    if (!arena_check(scratch, error) || !arena_check(arena, error))
        return false;
    for (int v = 0; v < support->count; v++)
        for (int i = 0; i < width; i++)
            matrix_row(&centred, v)[i] =
                matrix_row(&job->samples->points, job->members[v])[i] - job->samples->mean[i];
    average_pairs(job, &shares);
    matrix_transpose_and_multiply(&centred, &shares, &room_weights);
    support->room_weights = room_weights.values;
    quantise_support(job, &centred);
    return true;
}

static bool fit(struct job *job, const int *rooms, struct arena *arena, struct arena *scratch,
                struct error *error)
{
    struct classifier *classifier = job->classifier;
    struct support_vectors *support = &classifier->support;
    const int room_count = classifier->room_count, sample_count = job->samples->points.rows;
    const size_t pairs = pair_count(room_count);
    ARENA_ARRAY(scratch, job->members, sample_count);
    ARENA_ARRAY(arena, job->starts, room_count + 1);
    ARENA_ARRAY(arena, classifier->biases, pairs);
    if (!arena_check(scratch, error) || !arena_check(arena, error))
        return false;
    int count = 0;
    for (int room = 0; room < room_count; job->starts[++room] = count)
        for (int s = 0; s < sample_count; s++)
            if (rooms[s] == room)
                job->members[count++] = s;
    if (job->settings.shortlist && room_count > MOST_PRIMAL_ROOMS && count) {
        *support = (struct support_vectors){.count = count, .starts = job->starts};
        ARENA_ARRAY(arena, support->coefficients, (size_t)count * room_count);
    } else {
        ARENA_ARRAY(arena, classifier->weights, pairs * classifier->width);
    }
    svm_set_print_string_function(print_nothing);
    return arena_check(arena, error) && parallel_for(pairs, learn_pair, job, NULL, NULL, error) &&
           (!support->count || complete_dual(job, arena, scratch, error));
}

bool pair_svm_fit(struct classifier *classifier, const struct svm_samples *samples,
                  const int *rooms, int room_count, struct svm_settings settings,
                  struct arena *arena, struct error *error)
{
    struct arena scratch = {0};
    struct job job = {.samples = samples, .settings = settings, .classifier = classifier};
    *classifier = (struct classifier){.room_count = room_count, .width = samples->points.columns};
    bool ok = fit(&job, rooms, arena, &scratch, error);
    arena_free(&scratch);
    return ok;
}
