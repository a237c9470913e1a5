/* A pipeline of three stages, each a batch of frames behind the last: decoding, on any number of
 * threads; the daemon's worker; and its hint thread. Without hints, recordings share nothing and
 * run side by side. */
#include "core/score/verdicts.h"

#include "core/base/numbers.h"
#include "core/base/parallel.h"

#include <pthread.h>
#include <stdlib.h>

enum { BATCH_FRAMES = 32 };
enum stage { STAGE_HINTS, STAGE_JUDGE, STAGE_DECODE, STAGE_COUNT };

struct shared {
    const struct replay *replay;
    const struct span *spans;
    struct verdict *verdicts;
    pthread_mutex_t lock; /* guards `judged` and the progress report */
    size_t judged;
};

struct batch {
    struct span span;
    struct image images[BATCH_FRAMES];
    struct perception perceptions[BATCH_FRAMES];
};

/* Frames that must be seen in order. */
struct stream {
    struct shared *shared;
    struct recogniser *recogniser;
    struct front_end *front_end; /* NULL on the light path */
    struct hint_replay *hints;   /* NULL unless they are wanted */
    struct batch batches[STAGE_COUNT], *at[STAGE_COUNT];
};

static bool decode_frame(struct stream *stream, int index, struct error *error)
{
    const struct replay *replay = stream->shared->replay;
    const struct framing *framing = &model_summary(replay->model)->framing;
    struct batch *batch = stream->at[STAGE_DECODE];
    struct image *image = &batch->images[index];
    int frame = batch->span.first + index;
    if (!image->pixels && !image_new(image, framing->width, framing->height, error))
        return false;
    if (!tour_read(replay->tour, frame, framing->aspect, image, error))
        return false;
    stream->shared->verdicts[frame].trained_on = model_trained_on(replay->model, image);
    return true;
}

static void judge_frame(struct stream *stream, const struct image *image, const struct frame *truth,
                        struct perception *perception, struct verdict *verdict)
{
    /* As a replay gives it to the daemon: with odometry and the map's name, and no answers. */
    struct frame frame = *truth;
    frame.has_pose = false;
    frame.pose = (struct pose){0};
    frame.room = NO_ROOM;

    recogniser_step(stream->recogniser, stream->front_end, image, &frame, perception, NULL, NULL);
    const struct recognition *seen = &perception->recognition;
    verdict->raw = seen->raw;
    verdict->best = seen->best;
    verdict->room = seen->room;
    verdict->state = seen->state;
    verdict->confidence = seen->confidence;
    if (stream->front_end && model_summary(stream->shared->replay->model)->map.posed_count)
        verdict->pose = pose_error_of(&perception->location, truth);
}

static bool judge_batch(struct stream *stream, struct error *error)
{
    struct shared *shared = stream->shared;
    const struct replay *replay = shared->replay;
    struct batch *batch = stream->at[STAGE_JUDGE];
    for (int i = 0; i < batch->span.count; i++) {
        int index = batch->span.first + i;
        const struct frame *frame = &replay->tour->frames[index];
        if (index == shared->spans[frame->recording].first) {
            recogniser_free(stream->recogniser);
            if (!(stream->recogniser = recogniser_new(replay->model, error)))
                return false;
        }
        judge_frame(stream, &batch->images[i], frame, &batch->perceptions[i],
                    &shared->verdicts[index]);
    }
    pthread_mutex_lock(&shared->lock);
    shared->judged += batch->span.count;
    progress_report(replay->progress, "Recognising rooms", shared->judged,
                    replay->tour->frame_count);
    pthread_mutex_unlock(&shared->lock);
    return true;
}

static bool find_hints(struct stream *stream, struct error *error)
{
    const struct replay *replay = stream->shared->replay;
    const struct batch *batch = stream->at[STAGE_HINTS];
    for (int i = 0, frame = batch->span.first; stream->hints && i < batch->span.count; i++, frame++)
        if (!hint_replay_step(stream->hints, replay->tour, frame, &batch->perceptions[i].sighting,
                              &replay->guesses[frame], error))
            return false;
    return true;
}

static bool run_stage(void *context, size_t task, int thread, struct error *error)
{
    (void)thread;
    if (task >= STAGE_DECODE)
        return decode_frame(context, (int)task - STAGE_DECODE, error);
    return task == STAGE_JUDGE ? judge_batch(context, error) : find_hints(context, error);
}

static bool run_stream(struct stream *stream, struct span frames, struct error *error)
{
    int turns = (frames.count + BATCH_FRAMES - 1) / BATCH_FRAMES + STAGE_COUNT - 1;
    for (int turn = 0; turn < turns; turn++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            stream->at[stage] = &stream->batches[(turn + stage) % STAGE_COUNT];
        int done = turn * BATCH_FRAMES, count = CLAMP(frames.count - done, 0, BATCH_FRAMES);
        stream->at[STAGE_DECODE]->span = (struct span){frames.first + done, count};
        if (!parallel_for(STAGE_DECODE + count, run_stage, stream, NULL, NULL, error))
            return false;
    }
    return true;
}

static bool replay_stream(void *context, size_t index, int thread, struct error *error)
{
    (void)thread;
    struct shared *shared = context;
    const struct replay *replay = shared->replay;
    struct stream *stream = allocate(1, sizeof *stream, error);
    if (!stream)
        return false;
    stream->shared = shared;
    struct span whole = {0, replay->tour->frame_count};
    bool ok = (replay->light || (stream->front_end = front_end_new(error))) &&
              (!replay->guesses || (stream->hints = hint_replay_new(replay->places, error))) &&
              run_stream(stream, replay->guesses ? whole : shared->spans[index], error);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        for (int i = 0; i < BATCH_FRAMES; i++)
            image_free(&stream->batches[stage].images[i]);
    hint_replay_free(stream->hints);
    front_end_free(stream->front_end);
    recogniser_free(stream->recogniser);
    free(stream);
    return ok;
}

bool verdicts_replay(const struct replay *replay, const struct span *spans,
                     struct verdict *verdicts, struct error *error)
{
    struct shared shared = {replay, spans, verdicts, PTHREAD_MUTEX_INITIALIZER, 0};
    return parallel_for(replay->guesses ? 1 : replay->recording_count, replay_stream, &shared, NULL,
                        NULL, error);
}
