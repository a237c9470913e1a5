/* What the recogniser says of each frame of a tour, beside the truth. */
#pragma once

#include "core/base/progress.h"
#include "core/localiser/recogniser.h"
#include "core/score/hint_score.h"
#include "core/score/pose_error.h"
#include "core/tour/tour.h"

/* Rooms are the model's indices, or NO_ROOM. A `truth` past the model's last room is a room that
 * the model was not taught. */
struct verdict {
    int truth, raw, best, room;
    enum room_state state;
    float confidence;
    bool trained_on;
    struct pose_error pose;
};

/* The frames of a tour that came from one name. */
struct span {
    int first, count;
};

struct replay {
    const struct model *model;
    const struct tour *tour;
    int recording_count; /* that the tour joins */
    bool light;          /* as under --no-hints: no matching, and so no poses or hints */
    const struct progress *progress;

    /* Optional: the same pass shows the whole tour to a fresh place memory with these settings,
     * and fills in one guess for each frame. */
    const struct places_settings *places;
    struct hint_guess *guesses;
};

/* Replays each recording's span as the daemon would, from a fresh state, and fills in all but the
 * true room of the verdicts, of which there is one for each frame of the tour. */
bool verdicts_replay(const struct replay *replay, const struct span *spans,
                     struct verdict *verdicts, struct error *error);
