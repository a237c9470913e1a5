#include "core/train/corpus.h"

#include "core/base/numbers.h"
#include "core/features/blind.h"
#include "core/learn/kmeans.h"
#include "core/learn/linear_algebra.h"
#include "core/model/stages.h"

#include <string.h>

enum { SAMPLED_FRAMES = 640, SAMPLES_PER_WORD = 200, FEWEST_SAMPLES = 60000, DRAWS_PER_KIND = 64 };

enum { MOST_KEPT_BYTES = 256 << 20 };

struct sampling {
    struct corpus *corpus;
    int *sighted, sighted_count; /* the frames that are not blind */
    int frames, per_frame;
    uint8_t *samples[MAX_SCALES];
};

static size_t frame_bytes(const struct corpus *corpus)
{
    return (size_t)corpus->recipe.width * corpus->recipe.height;
}

struct corpus_reader *corpus_read(struct corpus *corpus, int frame, int thread, struct error *error)
{
    struct corpus_reader *reader = &corpus->readers[thread];
    if (frame >= corpus->kept_count)
        return tour_read(corpus->tour, frame, corpus->aspect, &reader->frame, error) ? reader
                                                                                     : NULL;
    memcpy(reader->frame.pixels, corpus->kept_pixels + frame * frame_bytes(corpus),
           frame_bytes(corpus));
    return reader;
}

static bool survey_frame(void *context, size_t frame, int thread, struct error *error)
{
    struct corpus *corpus = context;
    const struct image *picture = &corpus->readers[thread].frame;
    if (!tour_read(corpus->tour, frame, corpus->aspect, picture, error))
        return false;
    corpus->fingerprints[frame] = frame_fingerprint(picture);
    corpus->blind[frame] = corpus->recipe.rejections & REJECT_BLIND && image_is_blind(picture);
    if ((int)frame < corpus->kept_count)
        memcpy(corpus->kept_pixels + frame * frame_bytes(corpus), picture->pixels,
               frame_bytes(corpus));
    return true;
}

static bool survey(struct corpus *corpus, struct arena *arena, struct error *error)
{
    const size_t count = corpus->tour->frame_count;
    corpus->kept_count = MIN(count, MOST_KEPT_BYTES / frame_bytes(corpus));
    ARENA_ARRAY(arena, corpus->kept_pixels, corpus->kept_count * frame_bytes(corpus));
    ARENA_ARRAY(arena, corpus->blind, count);
    ARENA_ARRAY(arena, corpus->fingerprints, count);
    return arena_check(arena, error) &&
           parallel_for(count, survey_frame, corpus, corpus->progress, "Reading frames", error);
}

static struct random frame_random(const struct corpus *corpus, int frame, int kind, int index)
{
    uint64_t draw = ((uint64_t)frame * (INVARIANCE_COUNT + 1) + kind) * DRAWS_PER_KIND + index;
    return random_seeded(corpus->seed, STREAM_AUGMENTATION + draw);
}

void corpus_look_augmented(const struct corpus *corpus, struct corpus_reader *reader, int frame,
                           struct augmentation augmentation)
{
    struct random random = frame_random(corpus, frame, augmentation.kind, augmentation.index);
    augment(augmentation, &reader->frame, &random, &reader->augmented);
    describer_look(reader->describer, &reader->augmented);
}

void corpus_look_at_outlier(const struct corpus *corpus, struct corpus_reader *reader, int index)
{
    struct random random = frame_random(corpus, index, INVARIANCE_COUNT, 1);
    draw_synthetic_outlier(&random, &reader->frame);
    corpus_look_augmented(corpus, reader, index,
                          (struct augmentation){.kind = INVARIANCE_LIGHT, .index = 1});
}

static bool sample_frame(void *context, size_t index, int thread, struct error *error)
{
    const struct sampling *job = context;
    int frame = job->sighted[index * job->sighted_count / job->frames];
    struct corpus_reader *reader = corpus_read(job->corpus, frame, thread, error);
    if (!reader)
        return false;
    uint8_t *samples[MAX_SCALES] = {0};
    for (int scale = 0; scale < MAX_SCALES && job->samples[scale]; scale++)
        samples[scale] = job->samples[scale] + index * job->per_frame * DESCRIPTOR_SIZE;
    struct random random = frame_random(job->corpus, frame, INVARIANCE_COUNT, 0);
    describer_sample(reader->describer, &reader->frame, job->per_frame, &random, samples);
    return true;
}

static bool learn_vocabularies(struct corpus *corpus, struct arena *arena, struct arena *scratch,
                               struct error *error)
{
    const struct feature_settings *features = &corpus->recipe.features;
    const int scales = features_scale_count(features);
    struct sampling job = {.corpus = corpus};
    if (!ARENA_ARRAY(scratch, job.sighted, corpus->tour->frame_count))
        return arena_check(scratch, error);
    for (int frame = 0; frame < corpus->tour->frame_count; frame++)
        if (!corpus->blind[frame])
            job.sighted[job.sighted_count++] = frame;
    if (!job.sighted_count)
        return fail(error, "every frame is dark, covered or blank");
    job.frames = MIN(job.sighted_count, SAMPLED_FRAMES);
    job.per_frame = MAX(FEWEST_SAMPLES, SAMPLES_PER_WORD * features->vocabulary.words) / job.frames;
    const int count = job.frames * job.per_frame;
    for (int scale = 0; scale < scales; scale++)
        job.samples[scale] = arena_take(scratch, count, DESCRIPTOR_SIZE);
    bool ok = arena_check(scratch, error) &&
              parallel_for(scales ? job.frames : 0, sample_frame, &job, corpus->progress,
                           "Learning visual words", error);
    struct random random = random_seeded(corpus->seed, STREAM_WORDS);
    for (int scale = 0; ok && scale < scales; scale++)
        ok = vocabulary_learn(&corpus->vocabularies[scale], &features->vocabulary,
                              job.samples[scale], count, &corpus->kernels, &random, arena, error);
    return ok;
}

struct corpus *corpus_new(const struct tour *tour, const struct recipe *recipe, uint64_t seed,
                          const struct progress *progress, struct arena *arena, struct error *error)
{
    if (!recipe_check(recipe, error) || !linear_algebra_start(error))
        return NULL;
    const int width = recipe->width, height = recipe->height;
    struct corpus *corpus = arena_take(arena, 1, sizeof *corpus);
    for (int thread = 0; corpus && thread < parallel_thread_count(); thread++)
        corpus->readers[thread] =
            (struct corpus_reader){{width, height, width, arena_take(arena, width, height)},
                                   {width, height, width, arena_take(arena, width, height)},
                                   describer_new(&recipe->features, width, height,
                                                 corpus->vocabularies, &corpus->kernels, arena)};
    if (!arena_check(arena, error) || !corpus)
        return NULL;
    corpus->tour = tour;
    corpus->recipe = *recipe;
    corpus->seed = seed;
    corpus->progress = progress;
    struct arena scratch = {0};
    bool ok = kernels_choose(&corpus->kernels, error) &&
              tour_aspect(tour, &corpus->aspect, error) && survey(corpus, arena, error) &&
              learn_vocabularies(corpus, arena, &scratch, error);
    arena_free(&scratch);
    return ok ? corpus : NULL;
}
