/* What the SVM learns from: a bounded, even choice of the labelled frames and their augmented
 * samples. */
#include "core/train/trainer.h"

#include <string.h>

/* libsvm holds 16 bytes for each pair of samples of two rooms. */
enum { MOST_SAMPLES = 6400, MOST_SAMPLES_OF_A_ROOM = 1200 };

bool training_set_prepare(struct training_set *set, const struct trainer *trainer, const int *rooms,
                          struct error *error)
{
    const struct matrix *points = &trainer->points;
    int *point_rooms = arena_take(trainer->arena, points->rows, sizeof *point_rooms);
    int *chosen = ARENA_ARRAY(trainer->arena, set->frames, MOST_SAMPLES);
    if (!arena_check(trainer->arena, error))
        return false;
    for (int point = 0; point < points->rows; point++) {
        int room = rooms[trainer_frame_of(trainer, point)];
        point_rooms[point] = room < 0 ? LEFT_OUT : room;
    }
    int count =
        choose_evenly(point_rooms, points->rows, MOST_SAMPLES, MOST_SAMPLES_OF_A_ROOM, chosen);
    struct matrix samples = matrix_new(count, points->columns, trainer->arena);
    if (!arena_check(trainer->arena, error))
        return false;
    for (int s = 0; s < count; s++) {
        memcpy(matrix_row(&samples, s), matrix_row(points, chosen[s]),
               points->columns * sizeof(float));
        set->frames[s] = trainer_frame_of(trainer, chosen[s]);
    }
    return svm_samples_prepare(&set->samples, &samples, trainer->arena, error);
}

bool training_set_learn(const struct training_set *set, const struct trainer *trainer,
                        const int *rooms, struct classifier *classifier, struct arena *arena,
                        struct error *error)
{
    int sample_rooms[MOST_SAMPLES];
    for (int s = 0; s < set->samples.points.rows; s++)
        sample_rooms[s] = rooms[set->frames[s]];
    const struct svm_settings settings = {.cost = trainer->recipe->cost,
                                          .squared_loss = trainer->recipe->squared_loss,
                                          .shortlist = trainer->recipe->hmm_states > 0};
    return pair_svm_fit(classifier, &set->samples, sample_rooms, trainer->room_count, settings,
                        arena, error);
}
