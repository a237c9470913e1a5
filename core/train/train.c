/* The order of training's stages, and the whitening between them. */
#include "core/train/train.h"

#include "core/base/vectors.h"
#include "core/learn/whitening.h"
#include "core/train/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WHITENING_BATCH = 1024 };

int *study_copy_rooms(const struct study *study, const int *rooms, struct arena *arena)
{
    int *copy = arena_take(arena, study->frame_count, sizeof *copy);
    return copy ? memcpy(copy, rooms, study->frame_count * sizeof *copy) : NULL;
}

static bool take_labels(struct study *study, double fraction, struct error *error)
{
    const struct corpus *corpus = study->corpus;
    if (!ARENA_ARRAY(study->arena, study->labels, study->frame_count))
        return arena_check(study->arena, error);
    for (int frame = 0; frame < study->frame_count; frame++)
        study->labels[frame] = corpus->blind[frame] ? LEFT_OUT : corpus->tour->frames[frame].room;
    struct random random = random_seeded(corpus->seed, STREAM_LABELS);
    keep_label_fraction(study->labels, study->frame_count, fraction, &random);
    int labelled = 0, sighted = 0;
    for (int frame = 0; frame < study->frame_count; frame++) {
        labelled += study->labels[frame] >= 0;
        sighted += study->labels[frame] != LEFT_OUT;
    }
    study->labelled_share = (double)labelled / sighted;
    return true;
}

static bool list_rooms(const struct study *study, struct model_room *records, struct error *error)
{
    for (int frame = 0; frame < study->frame_count; frame++)
        if (study->labels[frame] >= 0)
            records[study->labels[frame]].labelled_frames++;
    for (int room = 0; room < study->room_count; room++) {
        records[room].name = study->corpus->tour->rooms[room];
        if (!records[room].labelled_frames)
            return fail(error, "every labelled frame of the room '%s' is dark, covered or blank",
                        records[room].name);
    }
    return true;
}

static void transform_points(const struct study *study, const struct matrix *transform,
                             struct matrix batch)
{
    const struct matrix *points = &study->points;
    for (int first = 0; first < points->rows; first += WHITENING_BATCH) {
        batch.rows = MIN(WHITENING_BATCH, points->rows - first);
        struct matrix rows = {batch.rows, batch.columns, matrix_row(points, first)};
        memcpy(batch.values, rows.values, (size_t)batch.rows * batch.columns * sizeof(float));
        matrix_multiply(&batch, transform, &rows);
    }
    for (int point = 0; study->recipe->unit_length && point < points->rows; point++)
        vector_normalise(matrix_row(points, point), points->columns);
}

/* Steps 7 to 9 of the paper. */
static bool whiten(const struct study *study, struct projection *projection, struct error *error)
{
    const int width = study->points.columns;
    struct whitening whitening;
    struct matrix transform = matrix_new(width, width, study->arena);
    struct matrix batch = matrix_new(WHITENING_BATCH, width, study->arena);
    if (!whitening_learn(&whitening, &study->scatter, study->arena, error))
        return false;
    if (study->recipe->tangent_scale == TANGENTS_NORMALISED)
        whitening_normalise(&whitening, study->pca.dimensions);
    if (!whitening_matrix(&whitening, recipe_gamma(study->recipe, study->labelled_share),
                          &transform, error))
        return false;
    transform_points(study, &transform, batch);
    return kernel_pca_fold(&study->pca, &transform, projection, study->arena, error);
}

static bool learn_rooms(struct study *study, struct model *draft, struct model_room *records,
                        struct error *error)
{
    struct lesson lesson;
    int *rooms = study_copy_rooms(study, study->labels, study->arena);
    if (!arena_check(study->arena, error) || !study_connect(study, error))
        return false;
    progress_report(study->corpus->progress, "Training the SVM", 0, 1);
    if (!study_spread(study, rooms, error) || !lesson_prepare(&lesson, study, rooms, error) ||
        !lesson_learn(&lesson, study, rooms, &draft->classifier, study->arena, error))
        return false;
    progress_report(study->corpus->progress, "Training the SVM", 1, 1);
    return study_map(study, rooms, &draft->map, study->arena, error) &&
           study_rehearse(study, &lesson, rooms, draft, records, error);
}

static struct model *learn(struct study *study, struct error *error)
{
    const struct corpus *corpus = study->corpus;
    struct model draft = {0};
    struct model_room *records = arena_take(study->arena, study->room_count, sizeof *records);
    if (!arena_check(study->arena, error) || !list_rooms(study, records, error) ||
        !study_embed(study, error) || !study_follow(study, error) ||
        !whiten(study, &draft.projection, error) ||
        (study->room_count && !learn_rooms(study, &draft, records, error)))
        return NULL;
    draft.summary = (struct model_summary){.recipe = *study->recipe,
                                           .framing.aspect = corpus->aspect,
                                           .seed = corpus->seed,
                                           .frame_count = study->frame_count,
                                           .embedding_size = study->pca.dimensions,
                                           .room_count = study->room_count,
                                           .rooms = records};
    memcpy(draft.vocabularies, corpus->vocabularies, sizeof draft.vocabularies);
    draft.fingerprints = corpus->fingerprints;
    qsort(draft.fingerprints, study->frame_count, sizeof *draft.fingerprints, compare_fingerprints);
    return model_assemble(&draft, error);
}

struct model *train(const struct tour *tour, const struct training *training, struct error *error)
{
    if (tour->room_count == 1) {
        fail(error, "the tours show only one room, '%s'; training needs two or more",
             tour->rooms[0]);
        return NULL;
    }
    struct arena arena = {0};
    struct study study = {.recipe = &training->recipe,
                          .arena = &arena,
                          .frame_count = tour->frame_count,
                          .room_count = tour->room_count};
    study.corpus =
        corpus_new(tour, study.recipe, training->seed, &training->progress, &arena, error);
    bool ready = study.corpus && take_labels(&study, training->label_fraction, error);
    struct model *model = ready ? learn(&study, error) : NULL;
    arena_free(&arena);
    return model;
}
