/* A tour through a fresh place memory. */
#include "core/score/hint_score.h"

#include <stdlib.h>

/* The memory's clock goes on by a frame's time where the tour's own starts again. */
static double step_before(const struct tour *tour, int frame, double last_step)
{
    if (frame == 0)
        return 0;
    double step = tour->frames[frame].seconds - tour->frames[frame - 1].seconds;
    return step < 0 || tour->frames[frame].recording != tour->frames[frame - 1].recording
               ? last_step
               : step;
}

static bool guess_all(const struct tour *tour, double aspect, const struct image *image,
                      struct places *places, const struct progress *progress,
                      struct hint_guess *guesses, struct error *error)
{
    double seconds = 0, step = 0;
    for (int frame = 0; frame < tour->frame_count; frame++) {
        struct place_result result;
        struct places_status status;
        if (!tour_read(tour, frame, aspect, image, error))
            return false;
        step = step_before(tour, frame, step);
        seconds += step;
        places_step(places, image, seconds, &(struct keyframe){.frame.number = frame}, &result);
        places_get_status(places, &status);
        if (status.storage_failed)
            return fail(error, "%s", status.storage_error.message);
        bool matched = result.outcome == PLACE_HINT || result.outcome == PLACE_LOW_SCORE;
        guesses[frame] = (struct hint_guess){matched ? result.match.keyframe.frame.number : -1,
                                             result.match.score};
        progress_report(progress, "Finding hints", frame + 1, tour->frame_count);
    }
    return true;
}

struct hint_guess *hint_guess_tour(const struct tour *tour, const struct framing *framing,
                                   const struct places_settings *settings,
                                   const struct progress *progress, struct error *error)
{
    struct image image = {0};
    struct places *places = places_new(settings, NULL, error);
    struct hint_guess *guesses =
        places ? allocate(tour->frame_count, sizeof *guesses, error) : NULL;
    bool guessed = guesses && image_new(&image, framing->width, framing->height, error) &&
                   guess_all(tour, framing->aspect, &image, places, progress, guesses, error);
    image_free(&image);
    places_free(places);
    if (guessed)
        return guesses;
    free(guesses);
    return NULL;
}
