/* Finding where a tour is a continuous drive, rather than cut or a pile of photos.
 *
 * A frame continues the one before if it is nearer to that than to nearly all of a sample of the
 * tour. Among unrelated photos this also happens by chance, so most of the neighbouring steps must
 * pass too. */
#include "core/base/vectors.h"
#include "core/train/trainer.h"

#include <stdlib.h>

enum { SAMPLE = 32, MOST_NEARER = 3, NEIGHBOURING_STEPS = 5 };

/* The tangent of motion is taken over this long, if the tour runs on that far. */
#define MOTION_SECONDS 0.35

static float squared_distance(const struct trainer *trainer, const float *lengths, int a, int b)
{
    const struct matrix *points = &trainer->points;
    return lengths[a] + lengths[b] -
           2 * vector_dot(matrix_row(points, a), matrix_row(points, b), points->columns);
}

static bool resembles_previous(const struct trainer *trainer, const float *lengths, int frame)
{
    if (trainer->corpus->tour->frames[frame].follows_cut || trainer->labels[frame] == LEFT_OUT ||
        trainer->labels[frame - 1] == LEFT_OUT)
        return false;
    const int sample = MIN(SAMPLE, trainer->frame_count);
    const float step = squared_distance(trainer, lengths, frame, frame - 1);
    int nearer = 0;
    for (int s = 0; s < sample; s++) {
        int other = (int)((int64_t)s * trainer->frame_count / sample);
        /* A little slack, since a parked robot's frames differ only by noise. */
        nearer += abs(other - frame) > 1 && trainer->labels[other] != LEFT_OUT &&
                  squared_distance(trainer, lengths, frame, other) < 0.9f * step;
    }
    return nearer * SAMPLE <= MOST_NEARER * sample;
}

static void find_cuts(struct trainer *trainer, float *lengths, bool *resembles)
{
    const int count = trainer->frame_count;
    for (int frame = 0; frame < count; frame++) {
        const float *point = matrix_row(&trainer->points, frame);
        lengths[frame] = vector_dot(point, point, trainer->points.columns);
    }
    for (int frame = 1; frame < count; frame++)
        resembles[frame] = resembles_previous(trainer, lengths, frame);
    for (int frame = 1; frame < count; frame++) {
        int first = MAX(frame - NEIGHBOURING_STEPS, 1), passed = 0;
        int last = MIN(frame + NEIGHBOURING_STEPS, count - 1);
        for (int step = first; step <= last; step++)
            passed += resembles[step];
        trainer->continues[frame] = resembles[frame] && 2 * passed > last - first + 1;
    }
}

static void add_motion_tangents(const struct trainer *trainer, const struct matrix *tangents)
{
    const struct frame *frames = trainer->corpus->tour->frames;
    for (int slot = 0; slot < trainer->base_count; slot++) {
        int from = trainer->bases[slot], to = from;
        while (to + 1 < trainer->frame_count && trainer->continues[to + 1] &&
               frames[to].seconds - frames[from].seconds < MOTION_SECONDS)
            to++;
        for (int i = 0; i < tangents->columns; i++)
            matrix_row(tangents, slot)[i] =
                matrix_row(&trainer->points, to)[i] - matrix_row(&trainer->points, from)[i];
    }
    matrix_add_scatter(tangents, &trainer->scatter);
}

bool trainer_follow(struct trainer *trainer, struct error *error)
{
    struct arena scratch = {0};
    float *lengths = arena_take(&scratch, trainer->frame_count, sizeof *lengths);
    bool *resembles = arena_take(&scratch, trainer->frame_count, sizeof *resembles);
    struct matrix tangents = matrix_new(trainer->base_count, trainer->points.columns, &scratch);
    ARENA_ARRAY(trainer->arena, trainer->continues, trainer->frame_count);
    bool ok = arena_check(&scratch, error) && arena_check(trainer->arena, error);
    if (ok)
        find_cuts(trainer, lengths, resembles);
    if (ok && recipe_has(trainer->recipe, INVARIANCE_MOTION))
        add_motion_tangents(trainer, &tangents);
    arena_free(&scratch);
    return ok;
}
