/* The order of training's stages, and the whitening between them. */
#include "core/train/train.h"

#include "core/base/vectors.h"
#include "core/learn/whitening.h"
#include "core/train/trainer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WHITENING_BATCH = 1024 };

int *trainer_copy_rooms(const struct trainer *trainer, const int *rooms, struct arena *arena)
{
    int *copy = arena_take(arena, trainer->frame_count, sizeof *copy);
    return copy ? memcpy(copy, rooms, trainer->frame_count * sizeof *copy) : NULL;
}

static bool take_labels(struct trainer *trainer, double fraction, struct error *error)
{
    const struct corpus *corpus = trainer->corpus;
    if (!ARENA_ARRAY(trainer->arena, trainer->labels, trainer->frame_count))
        return arena_check(trainer->arena, error);
    for (int frame = 0; frame < trainer->frame_count; frame++)
        trainer->labels[frame] = corpus->blind[frame] ? LEFT_OUT : corpus->tour->frames[frame].room;
    struct random random = random_seeded(corpus->seed, STREAM_LABELS);
    keep_label_fraction(trainer->labels, trainer->frame_count, fraction, &random);
    int labelled = 0, sighted = 0;
    for (int frame = 0; frame < trainer->frame_count; frame++) {
        labelled += trainer->labels[frame] >= 0;
        sighted += trainer->labels[frame] != LEFT_OUT;
    }
    trainer->labelled_share = (double)labelled / sighted;
    return true;
}

static bool list_rooms(const struct trainer *trainer, struct model_room *records,
                       struct error *error)
{
    for (int frame = 0; frame < trainer->frame_count; frame++)
        if (trainer->labels[frame] >= 0)
            records[trainer->labels[frame]].labelled_frames++;
    for (int room = 0; room < trainer->room_count; room++) {
        records[room].name = trainer->corpus->tour->rooms[room];
        if (!records[room].labelled_frames)
            return fail(error, "every labelled frame of the room '%s' is dark, covered or blank",
                        records[room].name);
    }
    return true;
}

static void transform_points(const struct trainer *trainer, const struct matrix *transform,
                             struct matrix batch)
{
    const struct matrix *points = &trainer->points;
    for (int first = 0; first < points->rows; first += WHITENING_BATCH) {
        batch.rows = MIN(WHITENING_BATCH, points->rows - first);
        struct matrix rows = {batch.rows, batch.columns, matrix_row(points, first)};
        memcpy(batch.values, rows.values, (size_t)batch.rows * batch.columns * sizeof(float));
        matrix_multiply(&batch, transform, &rows);
    }
    for (int point = 0; trainer->recipe->unit_length && point < points->rows; point++)
        vector_normalise(matrix_row(points, point), points->columns);
}

/* Steps 7 to 9 of the paper. */
static bool whiten(const struct trainer *trainer, struct projection *projection,
                   struct error *error)
{
    const int width = trainer->points.columns;
    struct whitening whitening;
    struct matrix transform = matrix_new(width, width, trainer->arena);
    struct matrix batch = matrix_new(WHITENING_BATCH, width, trainer->arena);
    if (!whitening_learn(&whitening, &trainer->scatter, trainer->recipe, trainer->pca.dimensions,
                         trainer->arena, error) ||
        !whitening_matrix(&whitening, recipe_gamma(trainer->recipe, trainer->labelled_share),
                          &transform, error))
        return false;
    transform_points(trainer, &transform, batch);
    return kernel_pca_fold(&trainer->pca, &transform, projection, trainer->arena, error);
}

static bool learn_rooms(struct trainer *trainer, int *rooms, struct model *draft,
                        struct model_room *records, struct error *error)
{
    struct training_set set;
    if (!trainer_connect(trainer, error))
        return false;
    progress_report(trainer->corpus->progress, "Training the SVM", 0, 1);
    if (!trainer_spread(trainer, rooms, error) ||
        !training_set_prepare(&set, trainer, rooms, error) ||
        !training_set_learn(&set, trainer, rooms, &draft->classifier, trainer->arena, error))
        return false;
    progress_report(trainer->corpus->progress, "Training the SVM", 1, 1);
    return trainer_build_hmm(trainer, rooms, &draft->hmm, trainer->arena, error) &&
           trainer_find_aliases(trainer, &draft->hmm, error) &&
           trainer_cross_validate(trainer, &set, rooms, draft, records, error);
}

static struct model *learn(struct trainer *trainer, struct error *error)
{
    const struct corpus *corpus = trainer->corpus;
    struct model draft = {0};
    struct model_room *records = arena_take(trainer->arena, trainer->room_count, sizeof *records);
    int *rooms = trainer_copy_rooms(trainer, trainer->labels, trainer->arena);
    struct site_map map = {0};
    if (!arena_check(trainer->arena, error) || !list_rooms(trainer, records, error) ||
        !trainer_embed(trainer, error) || !trainer_follow(trainer, error) ||
        !whiten(trainer, &draft.projection, error) ||
        (trainer->room_count && !learn_rooms(trainer, rooms, &draft, records, error)) ||
        !trainer_build_map(trainer, rooms, &map, error))
        return NULL;
    draft.summary = (struct model_summary){.recipe = *trainer->recipe,
                                           .framing.aspect = corpus->aspect,
                                           .seed = corpus->seed,
                                           .frame_count = trainer->frame_count,
                                           .embedding_size = trainer->pca.dimensions,
                                           .room_count = trainer->room_count,
                                           .rooms = records,
                                           .map = map};
    memcpy(draft.vocabularies, corpus->vocabularies, sizeof draft.vocabularies);
    draft.fingerprints = corpus->fingerprints;
    qsort(draft.fingerprints, trainer->frame_count, sizeof *draft.fingerprints,
          compare_fingerprints);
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
    const struct recipe recipe = recipe_for_mount(&training->recipe);
    struct trainer trainer = {.recipe = &recipe,
                              .arena = &arena,
                              .frame_count = tour->frame_count,
                              .room_count = tour->room_count};
    trainer.corpus =
        corpus_new(tour, trainer.recipe, training->seed, &training->progress, &arena, error);
    bool ready = trainer.corpus && take_labels(&trainer, training->label_fraction, error);
    struct model *model = ready ? learn(&trainer, error) : NULL;
    arena_free(&arena);
    return model;
}
