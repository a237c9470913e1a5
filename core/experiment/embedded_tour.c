#include "core/experiment/embedded_tour.h"

#include "core/base/numbers.h"
#include "core/train/components.h"

/* A batch's k(x) are multiplied by A at once, which is many times faster than one by one. */
enum { BATCH_FRAMES = 512, REGION_COUNT = REGION_RIGHT + 1 };

/* The work on one pyramid. */
struct lane {
    const struct recipe *recipe;
    struct kernel_pca pca;
    struct projector *projectors[MAX_THREADS];
    /* By region; without values where the region is not wanted. */
    struct matrix points[REGION_COUNT], similarities[REGION_COUNT];
};

struct job {
    struct corpus *corpus;
    struct lane lanes[MAX_RECIPES], *lanes_end;
    int batch_start;
    struct arena *result, scratch;
};

static struct describer *look_at(struct job *job, int frame, int thread, struct error *error)
{
    struct corpus_reader *reader = corpus_read(job->corpus, frame, thread, error);
    if (!reader)
        return NULL;
    describer_look(reader->describer, &reader->frame);
    return reader->describer;
}

static const struct histogram *count_words(const struct lane *lane, struct describer *describer,
                                           enum region region)
{
    return describer_count_in(describer, region, &lane->recipe->features.pyramid);
}

/* No label is used, so the exemplars are at even steps. */
static bool learn_components(struct job *job, struct error *error)
{
    const int count = job->corpus->tour->frame_count;
    int *rooms = arena_take(&job->scratch, count, sizeof *rooms);
    bool ok = arena_check(&job->scratch, error);
    for (int frame = 0; ok && frame < count; frame++)
        rooms[frame] = NO_ROOM;
    for (struct lane *lane = job->lanes; ok && lane < job->lanes_end; lane++)
        ok = components_learn(&lane->pca, job->corpus, lane->recipe, rooms, &job->scratch, error);
    return ok;
}

static struct matrix want_region(struct job *job, struct lane *lane, enum region region)
{
    const struct projection *projection = &lane->pca.projection;
    if (!lane->recipe->features.shift)
        region = REGION_WHOLE;
    if (!lane->points[region].values) {
        lane->points[region] =
            matrix_new(job->corpus->tour->frame_count, projection->width, job->result);
        if (projection->kernel == KERNEL_CHI2)
            lane->similarities[region] =
                matrix_new(BATCH_FRAMES, projection->exemplar_count, &job->scratch);
    }
    return lane->points[region];
}

static void prepare_lane(struct job *job, struct lane *lane, struct embedded_tour *embedded)
{
    embedded->dimensions = lane->pca.dimensions;
    embedded->training = want_region(job, lane, recipe_training_region(lane->recipe));
    embedded->live = want_region(job, lane, recipe_live_region(lane->recipe));
    if (embedded->with_tangents) {
        want_region(job, lane, REGION_LEFT);
        embedded->tangents = want_region(job, lane, REGION_RIGHT);
    }
    for (int thread = 0; thread < parallel_thread_count(); thread++)
        lane->projectors[thread] =
            projector_new(&lane->pca.projection, &job->corpus->kernels, &job->scratch);
}

static bool describe_frame(void *context, size_t index, int thread, struct error *error)
{
    struct job *job = context;
    int frame = job->batch_start + (int)index;
    struct describer *describer = look_at(job, frame, thread, error);
    for (const struct lane *lane = job->lanes; describer && lane < job->lanes_end; lane++) {
        for (enum region region = 0; region <= REGION_RIGHT; region++) {
            if (lane->similarities[region].values)
                projection_compare(&lane->pca.projection, &job->corpus->kernels,
                                   count_words(lane, describer, region),
                                   matrix_row(&lane->similarities[region], (int)index));
            else if (lane->points[region].values)
                projector_embed(lane->projectors[thread], count_words(lane, describer, region),
                                matrix_row(&lane->points[region], frame));
        }
    }
    return describer;
}

/* Leaves the tangents where the right region's points were. */
static void finish_batch(const struct lane *lane, int first, int count)
{
    const int width = lane->pca.projection.width;
    for (enum region region = 0; region <= REGION_RIGHT; region++)
        if (lane->similarities[region].values)
            matrix_multiply(
                &lane->similarities[region], &lane->pca.basis,
                &(struct matrix){count, width, matrix_row(&lane->points[region], first)});
    if (!lane->points[REGION_RIGHT].values)
        return;
    const float *left = matrix_row(&lane->points[REGION_LEFT], first);
    float *right = matrix_row(&lane->points[REGION_RIGHT], first);
    for (int i = 0; i < count * width; i++)
        right[i] -= left[i];
}

static bool describe_frames(struct job *job, struct error *error)
{
    const int frames = job->corpus->tour->frame_count;
    for (job->batch_start = 0; job->batch_start < frames; job->batch_start += BATCH_FRAMES) {
        int count = MIN(BATCH_FRAMES, frames - job->batch_start);
        if (!parallel_for(count, describe_frame, job, NULL, NULL, error))
            return false;
        for (const struct lane *lane = job->lanes; lane < job->lanes_end; lane++)
            finish_batch(lane, job->batch_start, count);
        progress_report(job->corpus->progress, "Describing frames", job->batch_start + count,
                        frames);
    }
    return true;
}

bool tour_embed(struct embedded_tour *embeddings, int count, const struct tour *tour, uint64_t seed,
                const struct progress *progress, struct arena *arena, struct error *error)
{
    struct job job = {.lanes_end = job.lanes + count, .result = arena};
    const struct recipe *largest = embeddings->recipe;
    for (int i = 0; i < count; i++) {
        job.lanes[i].recipe = embeddings[i].recipe;
        if (features_bin_count(&job.lanes[i].recipe->features) >
            features_bin_count(&largest->features))
            largest = job.lanes[i].recipe;
    }
    job.corpus = corpus_new(tour, largest, seed, progress, &job.scratch, error);
    bool ok = job.corpus && learn_components(&job, error);
    for (int i = 0; ok && i < count; i++)
        prepare_lane(&job, &job.lanes[i], &embeddings[i]);
    ok = ok && arena_check(arena, error) && arena_check(&job.scratch, error) &&
         describe_frames(&job, error);
    arena_free(&job.scratch);
    return ok;
}
