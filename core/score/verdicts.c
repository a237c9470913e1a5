/* The room filter needs frames in order, so one thread judges a batch while others decode the next.
 * Separate recordings share nothing and run side by side. */
#include "core/score/verdicts.h"

#include "core/base/numbers.h"
#include "core/base/parallel.h"

#include <pthread.h>

enum { BATCH_FRAMES = 32 };

struct replay {
    const struct model *model;
    const struct tour *tour;
    const struct span *spans;
    struct verdict *verdicts;
    const struct progress *progress;
    pthread_mutex_t lock; /* guards `judged` and the progress report */
    size_t judged;
};

struct batch {
    struct span span;
    struct image frames[BATCH_FRAMES];
};

struct relay {
    struct replay *replay;
    struct recogniser *recogniser;
    struct batch batches[2], *judging, *decoding;
};

static void judge_batch(struct replay *replay, struct recogniser *recogniser,
                        const struct batch *batch)
{
    for (int i = 0; i < batch->span.count; i++) {
        int frame = batch->span.first + i;
        struct recognition seen;
        recogniser_step(recogniser, &batch->frames[i], &replay->tour->frames[frame], &seen);
        struct verdict *verdict = &replay->verdicts[frame];
        verdict->raw = seen.raw;
        verdict->best = seen.best;
        verdict->room = seen.room;
        verdict->state = seen.state;
        verdict->confidence = seen.confidence;
    }
    pthread_mutex_lock(&replay->lock);
    replay->judged += batch->span.count;
    progress_report(replay->progress, "Recognising rooms", replay->judged,
                    replay->tour->frame_count);
    pthread_mutex_unlock(&replay->lock);
}

static bool decode_frame(struct replay *replay, int frame, struct image *image, struct error *error)
{
    const struct framing *framing = &model_summary(replay->model)->framing;
    if (!image->pixels && !image_new(image, framing->width, framing->height, error))
        return false;
    if (!tour_read(replay->tour, frame, framing->aspect, image, error))
        return false;
    replay->verdicts[frame].trained_on = model_trained_on(replay->model, image);
    return true;
}

static bool judge_or_decode(void *context, size_t task, int thread, struct error *error)
{
    (void)thread;
    struct relay *relay = context;
    if (task > 0)
        return decode_frame(relay->replay, relay->decoding->span.first + (int)task - 1,
                            &relay->decoding->frames[task - 1], error);
    judge_batch(relay->replay, relay->recogniser, relay->judging);
    return true;
}

static bool replay_span(void *context, size_t index, int thread, struct error *error)
{
    (void)thread;
    struct replay *replay = context;
    struct relay relay = {.replay = replay, .recogniser = recogniser_new(replay->model, error)};
    int next = replay->spans[index].first, end = next + replay->spans[index].count;
    bool ok = relay.recogniser;
    for (int turn = 0; ok && (turn == 0 || relay.decoding->span.count); turn++) {
        relay.judging = &relay.batches[turn % 2];
        relay.decoding = &relay.batches[1 - turn % 2];
        relay.decoding->span = (struct span){next, MIN(BATCH_FRAMES, end - next)};
        next += relay.decoding->span.count;
        ok = parallel_for(1 + relay.decoding->span.count, judge_or_decode, &relay, NULL, NULL,
                          error);
    }
    for (size_t batch = 0; batch < COUNT_OF(relay.batches); batch++)
        for (int i = 0; i < BATCH_FRAMES; i++)
            image_free(&relay.batches[batch].frames[i]);
    recogniser_free(relay.recogniser);
    return ok;
}

bool verdicts_replay(const struct model *model, const struct tour *tour, const struct span *spans,
                     int span_count, struct verdict *verdicts, const struct progress *progress,
                     struct error *error)
{
    struct replay replay = {model, tour, spans, verdicts, progress, PTHREAD_MUTEX_INITIALIZER, 0};
    return parallel_for(span_count, replay_span, &replay, NULL, NULL, error);
}
