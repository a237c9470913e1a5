/* Steps 1 to 6 of the paper: histograms, kernel PCA, and the tangents' scatter.
 *
 * Only a bounded number of frames have their other views drawn, and a bounded number of those views
 * are landmarks. So past a few thousand frames, training costs one description a frame. */
#include "core/train/trainer.h"

#include <math.h>

enum { MOST_VIEWED_FRAMES = 3200, MOST_COPIES = 6400, MOST_OUTLIERS = 256, MANY_ROOMS = 12 };

/* Changes that are too large for a tangent to stand for are learnt from as copies too. */
static const struct {
    int views;
    bool copied;
    float weight; /* in S, where the recipe normalises its tangents */
} kinds[INVARIANCE_COUNT] = {
    [INVARIANCE_SHIFT] = {1, false, 1},    [INVARIANCE_ZOOM] = {1, false, 0.5f},
    [INVARIANCE_ROTATION] = {8, true, 1},  [INVARIANCE_TILT] = {1, false, 0.5f},
    [INVARIANCE_LIGHT] = {1, false, 0.2f}, [INVARIANCE_OCCLUSION] = {1, false, 1},
    [INVARIANCE_MIRROR] = {1, true, 0.2f},
};

struct augmentation {
    enum invariance kind;
    int index;
};

struct job {
    struct trainer *trainer;
    struct augmentation views[16]; /* of one frame, copies first */
    int view_count, copies_per_frame;
    int *landmark_frames, own_landmarks; /* outliers follow these */
    struct histogram *landmarks;
    struct arena landmark_arenas[MAX_THREADS];
    struct projector *projectors[MAX_THREADS];
    int *slots; /* each frame's place among the viewed frames, or -1 */
    struct matrix tangents;
};

static void list_views(struct job *job)
{
    for (int copied = 1; copied >= 0; copied--) {
        for (enum invariance kind = 0; kind < INVARIANCE_COUNT; kind++)
            if (recipe_has(job->trainer->recipe, kind) && kinds[kind].copied == copied)
                for (int index = 0; index < kinds[kind].views; index++)
                    job->views[job->view_count++] = (struct augmentation){kind, index};
        if (copied)
            job->copies_per_frame = job->view_count;
    }
}

static void look_at_view(const struct trainer *trainer, struct corpus_reader *reader, int frame,
                         struct augmentation view)
{
    corpus_look_at_view(trainer->corpus, reader, frame, view.kind, view.index,
                        kinds[view.kind].views);
}

static const struct histogram *count_words(const struct trainer *trainer,
                                           struct corpus_reader *reader)
{
    return describer_count(reader->describer, recipe_training_region(trainer->recipe));
}

/* Landmarks take turns at being a frame and each of its copies. */
static bool look_at_landmark(const struct job *job, int index, int thread, struct error *error)
{
    struct corpus *corpus = job->trainer->corpus;
    const int frame = job->landmark_frames[index], turn = index % (1 + job->copies_per_frame);
    struct corpus_reader *reader = corpus_read(corpus, frame, thread, error);
    if (reader && turn)
        look_at_view(job->trainer, reader, frame, job->views[turn - 1]);
    else if (reader)
        describer_look(reader->describer, &reader->frame);
    return reader;
}

static bool describe_landmark(void *context, size_t index, int thread, struct error *error)
{
    struct job *job = context;
    struct corpus_reader *reader = &job->trainer->corpus->readers[thread];
    if ((int)index >= job->own_landmarks)
        corpus_look_at_outlier(job->trainer->corpus, reader, index);
    else if (!look_at_landmark(job, index, thread, error))
        return false;
    job->landmarks[index] =
        histogram_copy(count_words(job->trainer, reader), &job->landmark_arenas[thread]);
    return arena_check(&job->landmark_arenas[thread], error);
}

/* A short tour spans few directions. A view of another building would lose all that makes it
 * strange, and the rest, at unit length, could fit a room well. Outliers keep those directions.
 * With many rooms they are not needed, since such a view then loses to some rival. */
static int count_outliers(const struct trainer *trainer, int own_landmarks)
{
    const struct recipe *recipe = trainer->recipe;
    const bool wanted = recipe->rejections & REJECT_UNKNOWN && recipe->kernel == KERNEL_HELLINGER &&
                        trainer->room_count && trainer->room_count < MANY_ROOMS;
    return wanted ? MIN(MOST_OUTLIERS, recipe->landmarks - own_landmarks) : 0;
}

static bool learn_components(struct job *job, struct arena *scratch, struct error *error)
{
    struct trainer *trainer = job->trainer;
    const int budget = trainer->recipe->landmarks;
    int *chosen = arena_take(scratch, budget, sizeof *chosen);
    ARENA_ARRAY(scratch, job->landmark_frames, budget);
    ARENA_ARRAY(scratch, job->landmarks, budget);
    if (!arena_check(scratch, error))
        return false;
    const int frames = choose_evenly(trainer->labels, trainer->frame_count, budget, budget, chosen);
    const int own = job->own_landmarks = MIN(budget, frames * (1 + job->copies_per_frame));
    const int outliers = count_outliers(trainer, own), count = own + outliers;
    for (int l = 0; l < own; l++)
        job->landmark_frames[l] = chosen[l * frames / own];
    const struct progress *progress = trainer->corpus->progress;
    bool ok =
        parallel_for(count, describe_landmark, job, progress, "Describing landmarks", error) &&
        kernel_pca_learn(&trainer->pca, trainer->recipe, job->landmarks, count, outliers,
                         &trainer->corpus->kernels, progress, trainer->arena, error);
    for (int thread = 0; thread < MAX_THREADS; thread++)
        arena_free(&job->landmark_arenas[thread]);
    return ok;
}

/* The paper takes tangents from the labelled frames; where labels spread, any frame may have one.
 */
static bool choose_viewed(struct job *job, struct arena *scratch, struct error *error)
{
    struct trainer *trainer = job->trainer;
    const int budget = MIN(MOST_VIEWED_FRAMES, MOST_COPIES / MAX(job->copies_per_frame, 1));
    int *candidates = trainer_copy_rooms(trainer, trainer->labels, scratch);
    ARENA_ARRAY(scratch, job->slots, trainer->frame_count);
    ARENA_ARRAY(trainer->arena, trainer->viewed, budget);
    ARENA_ARRAY(trainer->arena, trainer->copies, MOST_COPIES);
    if (!arena_check(scratch, error) || !arena_check(trainer->arena, error))
        return false;
    for (int frame = 0; frame < trainer->frame_count; frame++) {
        job->slots[frame] = -1;
        if (candidates[frame] == NO_ROOM && trainer->room_count && !trainer->recipe->spread_labels)
            candidates[frame] = LEFT_OUT;
    }
    trainer->viewed_count =
        choose_evenly(candidates, trainer->frame_count, budget, budget, trainer->viewed);
    for (int slot = 0; slot < trainer->viewed_count; slot++) {
        job->slots[trainer->viewed[slot]] = slot;
        for (int c = 0; c < job->copies_per_frame; c++)
            trainer->copies[trainer->augmented_count++] =
                (struct augmented_sample){trainer->viewed[slot], job->views[c].kind};
    }
    return true;
}

static void set_tangent(const struct job *job, int slot, int view, const float *from,
                        const float *to)
{
    const bool weighted = job->trainer->recipe->tangent_scale == TANGENTS_NORMALISED;
    const float scale = weighted ? sqrtf(kinds[job->views[view].kind].weight) : 1;
    float *tangent = matrix_row(&job->tangents, slot * job->view_count + view);
    for (int i = 0; i < job->tangents.columns; i++)
        tangent[i] = scale * (to[i] - from[i]);
}

static bool shifts_regions(const struct trainer *trainer, struct augmentation view)
{
    return view.kind == INVARIANCE_SHIFT && trainer->recipe->features.shift;
}

static void embed_views(const struct job *job, struct corpus_reader *reader,
                        struct projector *projector, int frame)
{
    const struct trainer *trainer = job->trainer;
    const int slot = job->slots[frame];
    float left[MAX_DIMENSIONS], other[MAX_DIMENSIONS];
    /* The regions come first, while the describer still holds the frame's own words. */
    for (int v = 0; v < job->view_count; v++)
        if (shifts_regions(trainer, job->views[v])) {
            projector_embed(projector, describer_count(reader->describer, REGION_LEFT), left);
            projector_embed(projector, describer_count(reader->describer, REGION_RIGHT), other);
            set_tangent(job, slot, v, left, other);
        }
    for (int v = 0; v < job->view_count; v++) {
        if (shifts_regions(trainer, job->views[v]))
            continue;
        int copy = trainer->frame_count + slot * job->copies_per_frame + v;
        float *point = v < job->copies_per_frame ? matrix_row(&trainer->points, copy) : other;
        look_at_view(trainer, reader, frame, job->views[v]);
        projector_embed(projector, count_words(trainer, reader), point);
        set_tangent(job, slot, v, matrix_row(&trainer->points, frame), point);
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
    projector_embed(job->projectors[thread], count_words(trainer, reader),
                    matrix_row(&trainer->points, frame));
    if (job->slots[frame] >= 0)
        embed_views(job, reader, job->projectors[thread], frame);
    return true;
}

static bool embed_frames(struct job *job, struct arena *scratch, struct error *error)
{
    struct trainer *trainer = job->trainer;
    const int width = trainer->pca.projection.width;
    trainer->points =
        matrix_new(trainer->frame_count + trainer->augmented_count, width, trainer->arena);
    trainer->scatter = matrix_new(width, width, trainer->arena);
    job->tangents = matrix_new(trainer->viewed_count * job->view_count, width, scratch);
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
    struct job job = {.trainer = trainer};
    list_views(&job);
    bool ok = learn_components(&job, &scratch, error) && choose_viewed(&job, &scratch, error) &&
              embed_frames(&job, &scratch, error);
    arena_free(&scratch);
    return ok;
}
