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
