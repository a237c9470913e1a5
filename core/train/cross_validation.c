/* Blocked four-fold cross-validation, which calibrates the confidence. Neighbouring frames are near
 * copies of each other, so a frame is only ever judged by a classifier and an HMM that lack its
 * whole stretch of the tour, and a margin on either side.
 *
 * The confidence is fitted to how often `best` is right on such stretches. The least open-set score
 * of a taught room is set by leaving out each room in turn, which shows what an untaught one is
 * like.
 */
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/learn/logistic.h"
#include "core/train/trainer.h"

#include <string.h>

enum {
    FOLDS = 4,
    LONGEST_STRETCH = 20, /* frames */
    STRETCHES_PER_MARGIN = 8,
    MOST_VALIDATED_FRAMES = 6400,
};

/* Rooms that look alike must still be nameable. */
#define HIGHEST_THRESHOLD (FULL_FIT - 0.15f)

/* What holds with too few labels to say otherwise, and how firmly. */
static const float PRIOR_WEIGHTS[CUE_COUNT] = {-1, 0.5f, 0.5f, 0.5f};
#define PRIOR_PULL 2.0

struct mean {
    double sum;
    int count;
};

struct cross_validation {
    const struct trainer *trainer;
    int stretch, stride; /* of every `stride` rounds of stretches, one is played */
    int *rooms;          /* what the classifier and the HMM in use were taught */
    const uint8_t
        *groups;  /* of aliases, whose odds are the filter's business and not calibration's */
    int left_out; /* the room that the classifier is to forget, or NO_ROOM */
    struct room_filter *room_filter;
    struct classifier classifier;

    struct matrix cues; /* `rows` counts up */
    bool *right;
    int *confusions;              /* by true room and then believed room */
    struct mean taught, untaught; /* open-set scores */
};

static int stretch_length(const struct trainer *trainer)
{
    return CLAMP(trainer->frame_count / trainer->room_count / (2 * FOLDS), 1, LONGEST_STRETCH);
}

static int fold_of(const struct cross_validation *validation, int frame)
{
    return frame / validation->stretch % FOLDS;
}

static bool is_played(const struct cross_validation *validation, int frame)
{
    return frame / (validation->stretch * FOLDS) % validation->stride == 0 &&
           validation->trainer->labels[frame] != LEFT_OUT;
}

static struct belief play(const struct cross_validation *validation, int frame, int previous)
{
    const struct trainer *trainer = validation->trainer;
    float embedding[MAX_DIMENSIONS];
    memcpy(embedding, matrix_row(&trainer->points, frame), trainer->points.columns * sizeof(float));
    struct judgement judgement;
    classifier_judge(&validation->classifier, &trainer->corpus->kernels, embedding,
                     validation->left_out, &judgement);
    vector_normalise(embedding, trainer->points.columns);
    if (previous != frame - 1 || !trainer->continues[frame])
        room_filter_reset(validation->room_filter);
    const struct frame *frames = trainer->corpus->tour->frames;
    const struct observation observation = {.embedding = embedding,
                                            .judgement = &judgement,
                                            .seconds = frames[frame].seconds -
                                                       frames[MAX(previous, 0)].seconds};
    struct belief belief;
    room_filter_step(validation->room_filter, &observation, &belief);
    return belief;
}

static void add_to(struct mean *mean, double value)
{
    mean->sum += value;
    mean->count++;
}

static bool start_room_filter(struct cross_validation *validation,
                              const struct classifier *classifier, struct arena *scratch,
                              struct error *error)
{
    struct hmm *hmm = arena_take(scratch, 1, sizeof *hmm);
    if (!arena_check(scratch, error) ||
        !trainer_build_hmm(validation->trainer, validation->rooms, hmm, scratch, error))
        return false;
    validation->classifier = *classifier;
    validation->room_filter = room_filter_new(hmm, &validation->trainer->corpus->kernels, scratch);
    return arena_check(scratch, error);
}

static bool near_fold(const struct cross_validation *validation, int frame, int fold)
{
    const int margin = (validation->stretch + STRETCHES_PER_MARGIN / 2) / STRETCHES_PER_MARGIN;
    return fold_of(validation, frame) == fold || fold_of(validation, frame + margin) == fold ||
           fold_of(validation, MAX(frame - margin, 0)) == fold;
}

/* The fold's labels go before the others spread, and its frames after. */
static bool hold_out(struct cross_validation *validation, int fold, bool taught[MAX_ROOMS],
                     struct error *error)
{
    const struct trainer *trainer = validation->trainer;
    for (int frame = 0; frame < trainer->frame_count; frame++)
        validation->rooms[frame] =
            near_fold(validation, frame, fold) ? NO_ROOM : trainer->labels[frame];
    if (!trainer_spread(trainer, validation->rooms, error))
        return false;
    for (int frame = 0; frame < trainer->frame_count; frame++)
        if (near_fold(validation, frame, fold))
            validation->rooms[frame] = NO_ROOM;
        else if (trainer->labels[frame] >= 0)
            taught[trainer->labels[frame]] = true;
    return true;
}

static bool play_fold(struct cross_validation *validation, const struct training_set *set, int fold,
                      struct error *error)
{
    const struct trainer *trainer = validation->trainer;
    struct arena scratch = {0};
    struct classifier classifier;
    bool taught[MAX_ROOMS] = {0};
    bool ok = hold_out(validation, fold, taught, error) &&
              training_set_learn(set, trainer, validation->rooms, &classifier, &scratch, error) &&
              start_room_filter(validation, &classifier, &scratch, error);
    for (int frame = 0, previous = -1; ok && frame < trainer->frame_count; frame++) {
        if (fold_of(validation, frame) != fold || !is_played(validation, frame))
            continue;
        struct belief belief = play(validation, frame, previous);
        previous = frame;
        int room = trainer->labels[frame];
        if (room < 0 || !taught[room])
            continue;
        validation->right[validation->cues.rows] =
            validation->groups[belief.best] == validation->groups[room];
        memcpy(matrix_row(&validation->cues, validation->cues.rows++), belief.cues,
               sizeof belief.cues);
        add_to(&validation->taught, belief.open_set_score);
        validation->confusions[room * trainer->room_count + belief.best]++;
    }
    arena_free(&scratch);
    return ok;
}

/* The pairs without a room never saw its frames, so it is enough to make it lose its own. */
static bool play_untaught_room(struct cross_validation *validation, const struct classifier *whole,
                               const int *rooms, int room, struct error *error)
{
    const struct trainer *trainer = validation->trainer;
    struct arena scratch = {0};
    for (int other = 0; other < trainer->room_count; other++)
        if (other != room && validation->groups[other] == validation->groups[room])
            return true; /* its alias would stand in for it */
    validation->left_out = room;
    for (int frame = 0; frame < trainer->frame_count; frame++)
        validation->rooms[frame] = rooms[frame] == room ? NO_ROOM : rooms[frame];
    bool ok = start_room_filter(validation, whole, &scratch, error);
    for (int frame = 0, previous = -1; ok && frame < trainer->frame_count; frame++)
        if (rooms[frame] == room && is_played(validation, frame)) {
            add_to(&validation->untaught, play(validation, frame, previous).open_set_score);
            previous = frame;
        }
    arena_free(&scratch);
    return ok;
}

static void calibrate(const struct cross_validation *validation,
                      struct confidence_model *calibration)
{
    const struct mean *taught = &validation->taught, *untaught = &validation->untaught;
    memcpy(calibration->weights, PRIOR_WEIGHTS, sizeof PRIOR_WEIGHTS);
    logistic_fit(&validation->cues, validation->right, PRIOR_PULL, calibration->weights);
    calibration->untaught = untaught->sum / MAX(untaught->count, 1);
    /* Half-way from there to a perfect fit, unless that would refuse a typical held-out stretch. */
    calibration->known_threshold = (calibration->untaught + FULL_FIT) / 2;
    calibration->known_threshold = MIN(calibration->known_threshold, HIGHEST_THRESHOLD);
    if (taught->count)
        calibration->known_threshold =
            MIN(calibration->known_threshold, taught->sum / taught->count);
}

static void record_rooms(const struct cross_validation *validation, struct model_room *records)
{
    const int count = validation->trainer->room_count;
    for (int room = 0; room < count; room++) {
        const int *believed = validation->confusions + room * count;
        struct model_room *record = &records[room];
        record->right = believed[room];
        record->confused_with = -1;
        for (int other = 0; other < count; other++) {
            record->checked += believed[other];
            if (other != room && believed[other] > record->confused) {
                record->confused = believed[other];
                record->confused_with = other;
            }
        }
    }
}

bool trainer_cross_validate(const struct trainer *trainer, const struct training_set *set,
                            const int *rooms, struct model *model, struct model_room *records,
                            struct error *error)
{
    const int frames = trainer->frame_count;
    struct arena scratch = {0};
    struct cross_validation validation = {.trainer = trainer,
                                          .groups = model->hmm.alias_groups,
                                          .left_out = NO_ROOM,
                                          .stretch = stretch_length(trainer),
                                          .stride = (frames - 1) / MOST_VALIDATED_FRAMES + 1,
                                          .cues = matrix_new(frames, CUE_COUNT, &scratch)};
    validation.cues.rows = 0;
    ARENA_ARRAY(&scratch, validation.rooms, frames);
    ARENA_ARRAY(&scratch, validation.right, frames);
    ARENA_ARRAY(&scratch, validation.confusions, trainer->room_count * trainer->room_count);
    bool ok = arena_check(&scratch, error);
    const int untaught_rooms =
        trainer->recipe->rejections & REJECT_UNKNOWN ? trainer->room_count : 0;
    for (int step = 0; ok && step < FOLDS + untaught_rooms; step++) {
        ok = step < FOLDS
                 ? play_fold(&validation, set, step, error)
                 : play_untaught_room(&validation, &model->classifier, rooms, step - FOLDS, error);
        progress_report(trainer->corpus->progress, "Checking on held-out stretches", step + 1,
                        FOLDS + untaught_rooms);
    }
    if (ok) {
        calibrate(&validation, &model->calibration);
        record_rooms(&validation, records);
    }
    arena_free(&scratch);
    return ok;
}
