/* A tour through a fresh place memory. */
#include "core/score/hint_score.h"

#include <stdlib.h>

struct hint_replay {
    struct places *places;
};

struct hint_replay *hint_replay_new(const struct places_settings *settings, struct error *error)
{
    struct hint_replay *replay = allocate(1, sizeof *replay, error);
    if (replay && (replay->places = places_new(settings, NULL, error)))
        return replay;
    free(replay);
    return NULL;
}

void hint_replay_free(struct hint_replay *replay)
{
    if (replay)
        places_free(replay->places);
    free(replay);
}

bool hint_replay_step(struct hint_replay *replay, const struct tour *tour, int frame,
                      const struct sighting *sighting, struct hint_guess *guess,
                      struct error *error)
{
    struct keyframe identity = {.frame = tour->frames[frame]};
    struct place_result result;
    struct places_status status;
    identity.frame.number = frame;
    identity.frame.has_pose = false;
    identity.frame.pose = (struct pose){0};
    places_step(replay->places, sighting, &identity, &result);
    const bool matched = result.outcome == PLACE_HINT || result.outcome == PLACE_LOW_SCORE;
    *guess =
        (struct hint_guess){matched ? result.match.keyframe.frame.number : -1, result.match.score};
    places_get_status(replay->places, &status);
    return !status.storage_failed || fail(error, "%s", status.storage_error.message);
}

struct hint_guess *hint_guess_tour(const struct tour *tour, const struct framing *framing,
                                   const struct places_settings *settings,
                                   const struct progress *progress, struct error *error)
{
    struct image image = {0};
    struct front_end *front_end = front_end_new(error);
    struct hint_replay *replay = front_end ? hint_replay_new(settings, error) : NULL;
    struct hint_guess *guesses =
        replay ? allocate(tour->frame_count, sizeof *guesses, error) : NULL;
    bool guessed = guesses && image_new(&image, framing->width, framing->height, error);
    for (int frame = 0; guessed && frame < tour->frame_count; frame++) {
        struct sighting sighting;
        if (!(guessed = tour_read(tour, frame, framing->aspect, &image, error)))
            break;
        front_end_step(front_end, &image, &tour->frames[frame], &sighting);
        guessed = hint_replay_step(replay, tour, frame, &sighting, &guesses[frame], error);
        progress_report(progress, "Finding hints", frame + 1, tour->frame_count);
    }
    image_free(&image);
    hint_replay_free(replay);
    front_end_free(front_end);
    if (guessed)
        return guesses;
    free(guesses);
    return NULL;
}
