/* What the SVM learns from: a bounded, even choice of the labelled frames and their copies. */
#include "core/train/study.h"

#include <string.h>

/* libsvm holds 16 bytes for each pair of samples of two rooms. */
enum { MOST_SAMPLES = 6400, MOST_SAMPLES_OF_A_ROOM = 1200 };

bool lesson_prepare(struct lesson *lesson, const struct study *study, const int *rooms,
                    struct error *error)
{
    const struct matrix *points = &study->points;
    int *point_rooms = arena_take(study->arena, points->rows, sizeof *point_rooms);
    int *chosen = ARENA_ARRAY(study->arena, lesson->frames, MOST_SAMPLES);
    if (!arena_check(study->arena, error))
        return false;
    for (int point = 0; point < points->rows; point++) {
        int room = rooms[study_frame_of(study, point)];
        point_rooms[point] = room < 0 ? LEFT_OUT : room;
    }
    int count =
        choose_evenly(point_rooms, points->rows, MOST_SAMPLES, MOST_SAMPLES_OF_A_ROOM, chosen);
    struct matrix samples = matrix_new(count, points->columns, study->arena);
    if (!arena_check(study->arena, error))
        return false;
    for (int s = 0; s < count; s++) {
        memcpy(matrix_row(&samples, s), matrix_row(points, chosen[s]),
               points->columns * sizeof(float));
        lesson->frames[s] = study_frame_of(study, chosen[s]);
    }
    return svm_samples_prepare(&lesson->samples, &samples, study->arena, error);
}

bool lesson_learn(const struct lesson *lesson, const struct study *study, const int *rooms,
                  struct classifier *classifier, struct arena *arena, struct error *error)
{
    int sample_rooms[MOST_SAMPLES];
    for (int s = 0; s < lesson->samples.points.rows; s++)
        sample_rooms[s] = rooms[lesson->frames[s]];
    return pair_svm_learn(classifier, &lesson->samples, sample_rooms, study->room_count,
                          study->recipe->cost, arena, error);
}
