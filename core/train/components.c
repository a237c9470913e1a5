#include "core/train/components.h"

#include "core/base/numbers.h"
#include "core/train/selection.h"

#include <string.h>

enum { MOST_OUTLIERS = 256, MANY_ROOMS = 12 };

struct job {
    struct corpus *corpus;
    const struct recipe *recipe;
    struct augmentations augmentations;
    int *frames, own_count; /* synthetic outliers follow these */
    struct histogram *exemplars;
    struct arena arenas[MAX_THREADS];
};

/* Exemplars take turns at being a frame and each of its augmented samples. */
static bool describe_exemplar(void *context, size_t index, int thread, struct error *error)
{
    struct job *job = context;
    struct corpus_reader *reader = &job->corpus->readers[thread];
    const int turn = index % (1 + job->augmentations.sample_count);
    if ((int)index >= job->own_count)
        corpus_look_at_outlier(job->corpus, reader, index);
    else if (!corpus_read(job->corpus, job->frames[index], thread, error))
        return false;
    else if (turn)
        corpus_look_augmented(job->corpus, reader, job->frames[index],
                              job->augmentations.items[turn - 1]);
    else
        describer_look(reader->describer, &reader->frame);
    const struct histogram *histogram = describer_count_in(
        reader->describer, recipe_training_region(job->recipe), &job->recipe->features.pyramid);
    struct histogram *kept = &job->exemplars[index];
    kept->size = histogram->size;
    if (ARENA_ARRAY(&job->arenas[thread], kept->entries, kept->size))
        memcpy(kept->entries, histogram->entries, kept->size * sizeof *kept->entries);
    return arena_check(&job->arenas[thread], error);
}

/* A short tour spans few directions. A view of another building would lose all that makes it
 * strange, and the rest, at unit length, could fit a room well. Outliers keep those directions.
 * With many rooms they are not needed, since such a view then loses to some rival. */
static int count_outliers(const struct job *job)
{
    const struct recipe *recipe = job->recipe;
    const int rooms = job->corpus->tour->room_count;
    const bool wanted = recipe->rejections & REJECT_UNKNOWN && recipe->kernel == KERNEL_HELLINGER &&
                        rooms && rooms < MANY_ROOMS;
    return wanted ? MIN(MOST_OUTLIERS, recipe->exemplars - job->own_count) : 0;
}

bool components_learn(struct kernel_pca *pca, struct corpus *corpus, const struct recipe *recipe,
                      const int *rooms, struct arena *arena, struct error *error)
{
    struct job job = {
        .corpus = corpus, .recipe = recipe, .augmentations = augmentations_of(recipe)};
    const int budget = recipe->exemplars;
    int *chosen = arena_take(job.arenas, budget, sizeof *chosen);
    ARENA_ARRAY(job.arenas, job.frames, budget);
    ARENA_ARRAY(job.arenas, job.exemplars, budget);
    bool ok = arena_check(job.arenas, error);
    if (ok) {
        const int frames = choose_evenly(rooms, corpus->tour->frame_count, budget, budget, chosen);
        job.own_count = MIN(budget, frames * (1 + job.augmentations.sample_count));
        for (int e = 0; e < job.own_count; e++)
            job.frames[e] = chosen[e * frames / job.own_count];
        const int outliers = count_outliers(&job), count = job.own_count + outliers;
        ok = parallel_for(count, describe_exemplar, &job, corpus->progress, "Describing exemplars",
                          error) &&
             kernel_pca_learn(pca, recipe, job.exemplars, count, outliers, &corpus->kernels,
                              corpus->progress, arena, error);
    }
    for (int thread = 0; thread < MAX_THREADS; thread++)
        arena_free(&job.arenas[thread]);
    return ok;
}
