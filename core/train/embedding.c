/* Steps 1 to 6 of the paper: histograms, kernel PCA, and the tangents' scatter.
 *
 * Only a bounded number of frames have their other views drawn, and a bounded number of those views
 * are landmarks. So past a few thousand frames, training costs one description a frame. */
#include "core/train/study.h"

#include <math.h>

enum { MOST_VIEWED_FRAMES = 3200, MOST_COPIES = 6400, MOST_STRANGERS = 256, MANY_ROOMS = 12 };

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

struct view {
    enum invariance kind;
    int index;
};

struct job {
    struct study *study;
    struct view views[16]; /* of one frame, copies first */
    int view_count, copies_per_frame;
    int *landmark_frames, own_landmarks; /* strangers follow these */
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
            if (recipe_has(job->study->recipe, kind) && kinds[kind].copied == copied)
                for (int index = 0; index < kinds[kind].views; index++)
                    job->views[job->view_count++] = (struct view){kind, index};
        if (copied)
            job->copies_per_frame = job->view_count;
    }
}

static void look_at_view(const struct study *study, struct corpus_reader *reader, int frame,
                         struct view view)
{
    corpus_look_at_view(study->corpus, reader, frame, view.kind, view.index,
                        kinds[view.kind].views);
}

static const struct histogram *count_words(const struct study *study, struct corpus_reader *reader)
{
    return describer_count(reader->describer, recipe_training_region(study->recipe));
}

/* Landmarks take turns at being a frame and each of its copies. */
static bool look_at_landmark(const struct job *job, int index, int thread, struct error *error)
{
    struct corpus *corpus = job->study->corpus;
    const int frame = job->landmark_frames[index], turn = index % (1 + job->copies_per_frame);
    struct corpus_reader *reader = corpus_read(corpus, frame, thread, error);
    if (reader && turn)
        look_at_view(job->study, reader, frame, job->views[turn - 1]);
    else if (reader)
        describer_look(reader->describer, &reader->frame);
    return reader;
}

static bool describe_landmark(void *context, size_t index, int thread, struct error *error)
{
    struct job *job = context;
    struct corpus_reader *reader = &job->study->corpus->readers[thread];
    if ((int)index >= job->own_landmarks)
        corpus_look_at_stranger(job->study->corpus, reader, index);
    else if (!look_at_landmark(job, index, thread, error))
        return false;
    job->landmarks[index] =
        histogram_copy(count_words(job->study, reader), &job->landmark_arenas[thread]);
    return arena_check(&job->landmark_arenas[thread], error);
}

/* A short tour spans few directions. A view of another building would lose all that makes it
 * strange, and the rest, at unit length, could fit a room well. Strangers keep those directions.
 * With many rooms they are not needed, since such a view then loses to some rival. */
static int count_strangers(const struct study *study, int own_landmarks)
{
    const struct recipe *recipe = study->recipe;
    const bool wanted = recipe->rejections & REJECT_UNKNOWN && recipe->kernel == KERNEL_HELLINGER &&
                        study->room_count && study->room_count < MANY_ROOMS;
    return wanted ? MIN(MOST_STRANGERS, recipe->landmarks - own_landmarks) : 0;
}

static bool learn_components(struct job *job, struct arena *scratch, struct error *error)
{
    struct study *study = job->study;
    const int budget = study->recipe->landmarks;
    int *chosen = arena_take(scratch, budget, sizeof *chosen);
    ARENA_ARRAY(scratch, job->landmark_frames, budget);
    ARENA_ARRAY(scratch, job->landmarks, budget);
    if (!arena_check(scratch, error))
        return false;
    const int frames = choose_evenly(study->labels, study->frame_count, budget, budget, chosen);
    const int own = job->own_landmarks = MIN(budget, frames * (1 + job->copies_per_frame));
    const int strangers = count_strangers(study, own), count = own + strangers;
    for (int l = 0; l < own; l++)
        job->landmark_frames[l] = chosen[l * frames / own];
    const struct progress *progress = study->corpus->progress;
    bool ok =
        parallel_for(count, describe_landmark, job, progress, "Describing landmarks", error) &&
        kernel_pca_learn(&study->pca, study->recipe, job->landmarks, count, strangers,
                         &study->corpus->kernels, progress, study->arena, error);
    for (int thread = 0; thread < MAX_THREADS; thread++)
        arena_free(&job->landmark_arenas[thread]);
    return ok;
}

/* The paper takes tangents from the labelled frames; where labels spread, any frame may have one.
 */
static bool choose_viewed(struct job *job, struct arena *scratch, struct error *error)
{
    struct study *study = job->study;
    const int budget = MIN(MOST_VIEWED_FRAMES, MOST_COPIES / MAX(job->copies_per_frame, 1));
    int *candidates = study_copy_rooms(study, study->labels, scratch);
    ARENA_ARRAY(scratch, job->slots, study->frame_count);
    ARENA_ARRAY(study->arena, study->viewed, budget);
    ARENA_ARRAY(study->arena, study->copies, MOST_COPIES);
    if (!arena_check(scratch, error) || !arena_check(study->arena, error))
        return false;
    for (int frame = 0; frame < study->frame_count; frame++) {
        job->slots[frame] = -1;
        if (candidates[frame] == NO_ROOM && study->room_count && !study->recipe->spread_labels)
            candidates[frame] = LEFT_OUT;
    }
    study->viewed_count =
        choose_evenly(candidates, study->frame_count, budget, budget, study->viewed);
    for (int slot = 0; slot < study->viewed_count; slot++) {
        job->slots[study->viewed[slot]] = slot;
        for (int c = 0; c < job->copies_per_frame; c++)
            study->copies[study->copy_count++] =
                (struct copy){study->viewed[slot], job->views[c].kind};
    }
    return true;
}

static void set_tangent(const struct job *job, int slot, int view, const float *from,
                        const float *to)
{
    const bool weighted = job->study->recipe->tangent_scale == TANGENTS_NORMALISED;
    const float scale = weighted ? sqrtf(kinds[job->views[view].kind].weight) : 1;
    float *tangent = matrix_row(&job->tangents, slot * job->view_count + view);
    for (int i = 0; i < job->tangents.columns; i++)
        tangent[i] = scale * (to[i] - from[i]);
}

static bool shifts_regions(const struct study *study, struct view view)
{
    return view.kind == INVARIANCE_SHIFT && study->recipe->features.shift;
}

static void embed_views(const struct job *job, struct corpus_reader *reader,
                        struct projector *projector, int frame)
{
    const struct study *study = job->study;
    const int slot = job->slots[frame];
    float left[MAX_DIMENSIONS], other[MAX_DIMENSIONS];
    /* The regions come first, while the describer still holds the frame's own words. */
    for (int v = 0; v < job->view_count; v++)
        if (shifts_regions(study, job->views[v])) {
            projector_embed(projector, describer_count(reader->describer, REGION_LEFT), left);
            projector_embed(projector, describer_count(reader->describer, REGION_RIGHT), other);
            set_tangent(job, slot, v, left, other);
        }
    for (int v = 0; v < job->view_count; v++) {
        if (shifts_regions(study, job->views[v]))
            continue;
        int copy = study->frame_count + slot * job->copies_per_frame + v;
        float *point = v < job->copies_per_frame ? matrix_row(&study->points, copy) : other;
        look_at_view(study, reader, frame, job->views[v]);
        projector_embed(projector, count_words(study, reader), point);
        set_tangent(job, slot, v, matrix_row(&study->points, frame), point);
    }
}

static bool embed_frame(void *context, size_t frame, int thread, struct error *error)
{
    const struct job *job = context;
    struct study *study = job->study;
    if (study->labels[frame] == LEFT_OUT)
        return true;
    struct corpus_reader *reader = corpus_read(study->corpus, frame, thread, error);
    if (!reader)
        return false;
    describer_look(reader->describer, &reader->frame);
    projector_embed(job->projectors[thread], count_words(study, reader),
                    matrix_row(&study->points, frame));
    if (job->slots[frame] >= 0)
        embed_views(job, reader, job->projectors[thread], frame);
    return true;
}

static bool embed_frames(struct job *job, struct arena *scratch, struct error *error)
{
    struct study *study = job->study;
    const int width = study->pca.projection.width;
    study->points = matrix_new(study->frame_count + study->copy_count, width, study->arena);
    study->scatter = matrix_new(width, width, study->arena);
    job->tangents = matrix_new(study->viewed_count * job->view_count, width, scratch);
    for (int thread = 0; thread < parallel_thread_count(); thread++)
        job->projectors[thread] =
            projector_new(&study->pca.projection, &study->corpus->kernels, scratch);
    if (!arena_check(scratch, error) || !arena_check(study->arena, error) ||
        !parallel_for(study->frame_count, embed_frame, job, study->corpus->progress,
                      "Describing frames", error))
        return false;
    matrix_add_scatter(&job->tangents, &study->scatter);
    return true;
}

bool study_embed(struct study *study, struct error *error)
{
    struct arena scratch = {0};
    struct job job = {.study = study};
    list_views(&job);
    bool ok = learn_components(&job, &scratch, error) && choose_viewed(&job, &scratch, error) &&
              embed_frames(&job, &scratch, error);
    arena_free(&scratch);
    return ok;
}
