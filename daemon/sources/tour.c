/* A tour, or the simulated flat, as a source. */
#include "core/tour/tour.h"
#include "daemon/sources/pacer.h"

#include <stdio.h>
#include <syslog.h>

struct replay {
    struct tour *tour;
    double aspect;
    int position; /* of the next frame */
    struct pacer pacer;
};

static bool replay_open(struct source *source, struct error *error)
{
    struct replay *replay = source->self;
    replay->tour = tour_open(&source->settings.name, 1, source->settings.fps, error);
    if (!replay->tour || !tour_aspect(replay->tour, &replay->aspect, error))
        return false;
    for (int i = 0; source->settings.log && i < replay->tour->notice_count; i++)
        source->settings.log(LOG_NOTICE, replay->tour->notices[i]);
    char mode[64];
    snprintf(mode, sizeof mode, "a replay of %d frames", replay->tour->frame_count);
    condition_set_mode(&source->condition, mode);
    return true;
}

static void replay_close(struct source *source)
{
    tour_free(((struct replay *)source->self)->tour);
}

static enum source_result replay_next(struct source *source, struct frame *frame,
                                      struct error *error)
{
    (void)error;
    struct replay *replay = source->self;
    if (replay->position == replay->tour->frame_count)
        return SOURCE_ENDED;
    *frame = replay->tour->frames[replay->position++];
    /* A tour's poses are the truth, which a replay must not see. */
    frame->has_pose = false;
    frame->pose = (struct pose){0};
    frame->camera.aspect = replay->aspect;
    return pacer_release(&replay->pacer, source, frame);
}

static enum source_result replay_read(struct source *source, double aspect,
                                      const struct image *target, struct error *error)
{
    const struct replay *replay = source->self;
    return tour_read(replay->tour, replay->position - 1, aspect, target, error) ? SOURCE_FRAME
                                                                                : SOURCE_FAILED;
}

const struct source_kind tour_kind = {sizeof(struct replay), replay_open, replay_close, replay_next,
                                      replay_read};
