/* Steps 5 and 6 of the paper: each frame's embedding, and the scatter of the tangents.
 *
 * Only a bounded number of frames are augmented, so past a few thousand frames training costs one
 * description a frame. */
#include "core/train/components.h"
#include "core/train/trainer.h"

#include <math.h>

enum { MOST_BASE_FRAMES = 3200, MOST_AUGMENTED_SAMPLES = 6400 };

struct job {
    struct trainer *trainer;
    struct augmentations augmentations;
    struct projector *projectors[MAX_THREADS];
    int *slots; /* each frame's place among the base frames, or -1 */
    struct matrix tangents;
};

/* The paper takes tangents from the labelled frames; where labels spread, any frame may have one.
 */
static bool choose_base_frames(struct job *job, struct arena *scratch, struct error *error)
{
    struct trainer *trainer = job->trainer;
    const int samples = job->augmentations.sample_count;
    const int budget = MIN(MOST_BASE_FRAMES, MOST_AUGMENTED_SAMPLES / MAX(samples, 1));
    int *candidates = trainer_copy_rooms(trainer, trainer->labels, scratch);
    ARENA_ARRAY(scratch, job->slots, trainer->frame_count);
    ARENA_ARRAY(trainer->arena, trainer->bases, budget);
    ARENA_ARRAY(trainer->arena, trainer->augmented, MOST_AUGMENTED_SAMPLES);
    if (!arena_check(scratch, error) || !arena_check(trainer->arena, error))
        return false;
    for (int frame = 0; frame < trainer->frame_count; frame++) {
        job->slots[frame] = -1;
        if (candidates[frame] == NO_ROOM && trainer->room_count && !trainer->recipe->spread_labels)
            candidates[frame] = LEFT_OUT;
    }
    trainer->base_count =
        choose_evenly(candidates, trainer->frame_count, budget, budget, trainer->bases);
    for (int slot = 0; slot < trainer->base_count; slot++) {
        job->slots[trainer->bases[slot]] = slot;
        for (int s = 0; s < samples; s++)
            trainer->augmented[trainer->augmented_count++] =
                (struct augmented_sample){trainer->bases[slot], job->augmentations.items[s].kind};
    }
    return true;
}

static void set_tangent(const struct job *job, int slot, int index, const float *from,
                        const float *to)
{
    const bool weighted = job->trainer->recipe->tangent_scale == TANGENTS_NORMALISED;
    const float scale = weighted ? sqrtf(job->augmentations.items[index].weight) : 1;
    float *tangent = matrix_row(&job->tangents, slot * job->augmentations.count + index);
    for (int i = 0; i < job->tangents.columns; i++)
        tangent[i] = scale * (to[i] - from[i]);
}

static bool shifts_regions(const struct trainer *trainer, struct augmentation augmentation)
{
    return augmentation.kind == INVARIANCE_SHIFT && trainer->recipe->features.shift;
}

static void embed_augmentations(const struct job *job, struct corpus_reader *reader,
                                struct projector *projector, int frame)
{
    const struct trainer *trainer = job->trainer;
    const struct augmentations *list = &job->augmentations;
    const int slot = job->slots[frame];
    float left[MAX_DIMENSIONS], other[MAX_DIMENSIONS];
    /* The regions come first, while the describer still holds the frame's own words. */
    for (int a = 0; a < list->count; a++)
        if (shifts_regions(trainer, list->items[a])) {
            projector_embed(projector, describer_count(reader->describer, REGION_LEFT), left);
            projector_embed(projector, describer_count(reader->describer, REGION_RIGHT), other);
            set_tangent(job, slot, a, left, other);
        }
    for (int a = 0; a < list->count; a++) {
        if (shifts_regions(trainer, list->items[a]))
            continue;
        const int row = trainer->frame_count + slot * list->sample_count + a;
        float *point = a < list->sample_count ? matrix_row(&trainer->points, row) : other;
        corpus_look_augmented(trainer->corpus, reader, frame, list->items[a]);
        projector_embed(projector,
                        describer_count(reader->describer, recipe_training_region(trainer->recipe)),
                        point);
        set_tangent(job, slot, a, matrix_row(&trainer->points, frame), point);
    }
}

static bool embed_frame(void *context, size_t frame, int thread, struct error *error)
{
    const struct job *job = context;
    struct trainer *trainer = job->trainer;
    if (trainer->labels[frame] == LEFT_OUT)
        return true;
    struct corpus_reader *reader = corpus_read(trainer->corpus, frame, thread, error);
    if (!reader)
        return false;
    describer_look(reader->describer, &reader->frame);
    projector_embed(job->projectors[thread],
                    describer_count(reader->describer, recipe_training_region(trainer->recipe)),
                    matrix_row(&trainer->points, frame));
    if (job->slots[frame] >= 0)
        embed_augmentations(job, reader, job->projectors[thread], frame);
    return true;
}

static bool embed_frames(struct job *job, struct arena *scratch, struct error *error)
{
    struct trainer *trainer = job->trainer;
    const int width = trainer->pca.projection.width;
    trainer->points =
        matrix_new(trainer->frame_count + trainer->augmented_count, width, trainer->arena);
    trainer->scatter = matrix_new(width, width, trainer->arena);
    job->tangents = matrix_new(trainer->base_count * job->augmentations.count, width, scratch);
    for (int thread = 0; thread < parallel_thread_count(); thread++)
        job->projectors[thread] =
            projector_new(&trainer->pca.projection, &trainer->corpus->kernels, scratch);
    if (!arena_check(scratch, error) || !arena_check(trainer->arena, error) ||
        !parallel_for(trainer->frame_count, embed_frame, job, trainer->corpus->progress,
                      "Describing frames", error))
        return false;
    matrix_add_scatter(&job->tangents, &trainer->scatter);
    return true;
}

bool trainer_embed(struct trainer *trainer, struct error *error)
{
    struct arena scratch = {0};
    struct job job = {.trainer = trainer, .augmentations = augmentations_of(trainer->recipe)};
    bool ok = components_learn(&trainer->pca, trainer->corpus, trainer->recipe, trainer->labels,
                               trainer->arena, error) &&
              choose_base_frames(&job, &scratch, error) && embed_frames(&job, &scratch, error);
    arena_free(&scratch);
    return ok;
}
