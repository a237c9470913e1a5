/* Calibration. Neighbouring frames are near copies of each other, so a frame is only ever judged by
 * a classifier and a map that lack its whole stretch of the tour, and a margin on either side.
 *
 * The confidence is fitted to how often `best` is right on such stretches. The least familiarity of
 * a taught room is set by leaving out each room in turn, which shows what an untaught one is like.
 */
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/learn/logistic.h"
#include "core/train/study.h"

#include <string.h>

enum {
    FOLDS = 4,
    LONGEST_STRETCH = 20, /* frames */
    STRETCHES_PER_MARGIN = 8,
    MOST_REHEARSED_FRAMES = 6400,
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

struct rehearsal {
    const struct study *study;
    int stretch, stride; /* of every `stride` rounds of stretches, one is played */
    int *rooms;          /* what the classifier and the map in use were taught */
    float *decisions;
    struct tracker *tracker;
    struct classifier classifier;

    struct matrix cues; /* `rows` counts up */
    bool *right;
    int *confusions;              /* by true room and then believed room */
    struct mean taught, untaught; /* familiarities */
};

static int stretch_length(const struct study *study)
{
    return CLAMP(study->frame_count / study->room_count / (2 * FOLDS), 1, LONGEST_STRETCH);
}

static int fold_of(const struct rehearsal *rehearsal, int frame)
{
    return frame / rehearsal->stretch % FOLDS;
}

static bool is_played(const struct rehearsal *rehearsal, int frame)
{
    return frame / (rehearsal->stretch * FOLDS) % rehearsal->stride == 0 &&
           rehearsal->study->labels[frame] != LEFT_OUT;
}

static struct belief play(const struct rehearsal *rehearsal, int frame, int previous)
{
    const struct study *study = rehearsal->study;
    float embedding[MAX_DIMENSIONS];
    memcpy(embedding, matrix_row(&study->points, frame), study->points.columns * sizeof(float));
    classifier_decide(&rehearsal->classifier, &study->corpus->kernels, embedding,
                      rehearsal->decisions);
    vector_normalise(embedding, study->points.columns);
    if (previous != frame - 1 || !study->continues[frame])
        tracker_reset(rehearsal->tracker);
    struct observation observation = {embedding, rehearsal->decisions,
                                      study->corpus->tour->frames[frame].seconds, false};
    struct belief belief;
    tracker_step(rehearsal->tracker, &observation, &belief);
    return belief;
}

static void add_to(struct mean *mean, double value)
{
    mean->sum += value;
    mean->count++;
}

static bool start_tracker(struct rehearsal *rehearsal, const struct classifier *classifier,
                          struct arena *scratch, struct error *error)
{
    struct place_map *map = arena_take(scratch, 1, sizeof *map);
    if (!arena_check(scratch, error) ||
        !study_map(rehearsal->study, rehearsal->rooms, map, scratch, error))
        return false;
    rehearsal->classifier = *classifier;
    rehearsal->tracker = tracker_new(map, &rehearsal->study->corpus->kernels, scratch);
    return arena_check(scratch, error);
}

static bool near_fold(const struct rehearsal *rehearsal, int frame, int fold)
{
    const int margin = (rehearsal->stretch + STRETCHES_PER_MARGIN / 2) / STRETCHES_PER_MARGIN;
    return fold_of(rehearsal, frame) == fold || fold_of(rehearsal, frame + margin) == fold ||
           fold_of(rehearsal, MAX(frame - margin, 0)) == fold;
}

/* The fold's labels go before the others spread, and its frames after. */
static bool hold_out(struct rehearsal *rehearsal, int fold, bool taught[MAX_ROOMS],
                     struct error *error)
{
    const struct study *study = rehearsal->study;
    for (int frame = 0; frame < study->frame_count; frame++)
        rehearsal->rooms[frame] =
            near_fold(rehearsal, frame, fold) ? NO_ROOM : study->labels[frame];
    if (!study_spread(study, rehearsal->rooms, error))
        return false;
    for (int frame = 0; frame < study->frame_count; frame++)
        if (near_fold(rehearsal, frame, fold))
            rehearsal->rooms[frame] = NO_ROOM;
        else if (study->labels[frame] >= 0)
            taught[study->labels[frame]] = true;
    return true;
}

static bool play_fold(struct rehearsal *rehearsal, const struct lesson *lesson, int fold,
                      struct error *error)
{
    const struct study *study = rehearsal->study;
    struct arena scratch = {0};
    struct classifier classifier;
    bool taught[MAX_ROOMS] = {0};
    bool ok = hold_out(rehearsal, fold, taught, error) &&
              lesson_learn(lesson, study, rehearsal->rooms, &classifier, &scratch, error) &&
              start_tracker(rehearsal, &classifier, &scratch, error);
    for (int frame = 0, previous = -1; ok && frame < study->frame_count; frame++) {
        if (fold_of(rehearsal, frame) != fold || !is_played(rehearsal, frame))
            continue;
        struct belief belief = play(rehearsal, frame, previous);
        previous = frame;
        int room = study->labels[frame];
        if (room < 0 || !taught[room])
            continue;
        rehearsal->right[rehearsal->cues.rows] = belief.best == room;
        memcpy(matrix_row(&rehearsal->cues, rehearsal->cues.rows++), belief.cues,
               sizeof belief.cues);
        add_to(&rehearsal->taught, belief.familiarity);
        rehearsal->confusions[room * study->room_count + belief.best]++;
    }
    arena_free(&scratch);
    return ok;
}

/* The pairs without a room never saw its frames, so it is enough to make it lose its own. */
static bool play_untaught_room(struct rehearsal *rehearsal, const struct classifier *whole,
                               const int *rooms, int room, struct error *error)
{
    const struct study *study = rehearsal->study;
    struct arena scratch = {0};
    struct classifier classifier = *whole;
    ARENA_ARRAY(&scratch, classifier.biases, pair_count(study->room_count));
    for (int frame = 0; frame < study->frame_count; frame++)
        rehearsal->rooms[frame] = rooms[frame] == room ? NO_ROOM : rooms[frame];
    bool ok = start_tracker(rehearsal, &classifier, &scratch, error);
    for (int first = 0, pair = 0; ok && first < study->room_count; first++)
        for (int second = first + 1; second < study->room_count; second++, pair++)
            classifier.biases[pair] = first == room    ? -CERTAIN_DECISION
                                      : second == room ? CERTAIN_DECISION
                                                       : whole->biases[pair];
    for (int frame = 0, previous = -1; ok && frame < study->frame_count; frame++)
        if (rooms[frame] == room && is_played(rehearsal, frame)) {
            add_to(&rehearsal->untaught, play(rehearsal, frame, previous).familiarity);
            previous = frame;
        }
    arena_free(&scratch);
    return ok;
}

static void calibrate(const struct rehearsal *rehearsal, struct calibration *calibration)
{
    const struct mean *taught = &rehearsal->taught, *untaught = &rehearsal->untaught;
    memcpy(calibration->weights, PRIOR_WEIGHTS, sizeof PRIOR_WEIGHTS);
    logistic_fit(&rehearsal->cues, rehearsal->right, PRIOR_PULL, calibration->weights);
    calibration->untaught = untaught->sum / MAX(untaught->count, 1);
    /* Half-way from there to a perfect fit, unless that would refuse a typical held-out stretch. */
    calibration->familiar = (calibration->untaught + FULL_FIT) / 2;
    calibration->familiar = MIN(calibration->familiar, HIGHEST_THRESHOLD);
    if (taught->count)
        calibration->familiar = MIN(calibration->familiar, taught->sum / taught->count);
}

static void record_rooms(const struct rehearsal *rehearsal, struct model_room *records)
{
    const int count = rehearsal->study->room_count;
    for (int room = 0; room < count; room++) {
        const int *believed = rehearsal->confusions + room * count;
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

bool study_rehearse(const struct study *study, const struct lesson *lesson, const int *rooms,
                    struct model *model, struct model_room *records, struct error *error)
{
    const int frames = study->frame_count;
    struct arena scratch = {0};
    struct rehearsal rehearsal = {.study = study,
                                  .stretch = stretch_length(study),
                                  .stride = (frames - 1) / MOST_REHEARSED_FRAMES + 1,
                                  .cues = matrix_new(frames, CUE_COUNT, &scratch)};
    rehearsal.cues.rows = 0;
    ARENA_ARRAY(&scratch, rehearsal.rooms, frames);
    ARENA_ARRAY(&scratch, rehearsal.decisions, pair_count(study->room_count));
    ARENA_ARRAY(&scratch, rehearsal.right, frames);
    ARENA_ARRAY(&scratch, rehearsal.confusions, study->room_count * study->room_count);
    bool ok = arena_check(&scratch, error);
    const int untaught_rooms = study->recipe->rejections & REJECT_UNKNOWN ? study->room_count : 0;
    for (int step = 0; ok && step < FOLDS + untaught_rooms; step++) {
        ok = step < FOLDS
                 ? play_fold(&rehearsal, lesson, step, error)
                 : play_untaught_room(&rehearsal, &model->classifier, rooms, step - FOLDS, error);
        progress_report(study->corpus->progress, "Checking on held-out stretches", step + 1,
                        FOLDS + untaught_rooms);
    }
    if (ok) {
        calibrate(&rehearsal, &model->calibration);
        record_rooms(&rehearsal, records);
    }
    arena_free(&scratch);
    return ok;
}
