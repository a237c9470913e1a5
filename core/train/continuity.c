/* Finding where a tour is a continuous drive, rather than cut or a pile of photos.
 *
 * A frame continues the one before if it is nearer to that than to nearly all of a sample of the
 * tour. Among unrelated photos this also happens by chance, so most of the neighbouring steps must
 * pass too. */
#include "core/base/vectors.h"
#include "core/train/study.h"

#include <stdlib.h>

enum { SAMPLE = 32, MOST_NEARER = 3, NEIGHBOURING_STEPS = 5 };

/* The tangent of motion is taken over this long, if the tour runs on that far. */
#define MOTION_SECONDS 0.35

static float squared_distance(const struct study *study, const float *lengths, int a, int b)
{
    const struct matrix *points = &study->points;
    return lengths[a] + lengths[b] -
           2 * vector_dot(matrix_row(points, a), matrix_row(points, b), points->columns);
}

static bool resembles_previous(const struct study *study, const float *lengths, int frame)
{
    if (study->corpus->tour->frames[frame].follows_cut || study->labels[frame] == LEFT_OUT ||
        study->labels[frame - 1] == LEFT_OUT)
        return false;
    const int sample = MIN(SAMPLE, study->frame_count);
    const float step = squared_distance(study, lengths, frame, frame - 1);
    int nearer = 0;
    for (int s = 0; s < sample; s++) {
        int other = (int)((int64_t)s * study->frame_count / sample);
        /* A little slack, since a parked robot's frames differ only by noise. */
        nearer += abs(other - frame) > 1 && study->labels[other] != LEFT_OUT &&
                  squared_distance(study, lengths, frame, other) < 0.9f * step;
    }
    return nearer * SAMPLE <= MOST_NEARER * sample;
}

static void find_cuts(struct study *study, float *lengths, bool *resembles)
{
    const int count = study->frame_count;
    for (int frame = 0; frame < count; frame++) {
        const float *point = matrix_row(&study->points, frame);
        lengths[frame] = vector_dot(point, point, study->points.columns);
    }
    for (int frame = 1; frame < count; frame++)
        resembles[frame] = resembles_previous(study, lengths, frame);
    for (int frame = 1; frame < count; frame++) {
        int first = MAX(frame - NEIGHBOURING_STEPS, 1), passed = 0;
        int last = MIN(frame + NEIGHBOURING_STEPS, count - 1);
        for (int step = first; step <= last; step++)
            passed += resembles[step];
        study->continues[frame] = resembles[frame] && 2 * passed > last - first + 1;
    }
}

static void add_motion_tangents(const struct study *study, const struct matrix *tangents)
{
    const struct tour_frame *frames = study->corpus->tour->frames;
    for (int slot = 0; slot < study->viewed_count; slot++) {
        int from = study->viewed[slot], to = from;
        while (to + 1 < study->frame_count && study->continues[to + 1] &&
               frames[to].seconds - frames[from].seconds < MOTION_SECONDS)
            to++;
        for (int i = 0; i < tangents->columns; i++)
            matrix_row(tangents, slot)[i] =
                matrix_row(&study->points, to)[i] - matrix_row(&study->points, from)[i];
    }
    matrix_add_scatter(tangents, &study->scatter);
}

bool study_follow(struct study *study, struct error *error)
{
    struct arena scratch = {0};
    float *lengths = arena_take(&scratch, study->frame_count, sizeof *lengths);
    bool *resembles = arena_take(&scratch, study->frame_count, sizeof *resembles);
    struct matrix tangents = matrix_new(study->viewed_count, study->points.columns, &scratch);
    ARENA_ARRAY(study->arena, study->continues, study->frame_count);
    bool ok = arena_check(&scratch, error) && arena_check(study->arena, error);
    if (ok)
        find_cuts(study, lengths, resembles);
    if (ok && recipe_has(study->recipe, INVARIANCE_MOTION))
        add_motion_tangents(study, &tangents);
    arena_free(&scratch);
    return ok;
}
