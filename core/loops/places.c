/* One frame through the place memory: describe it, judge the motion, search, and remember. */
#include "core/loops/places.h"

#include "core/loops/search.h"

#include <math.h>
#include <stdlib.h>

#define PARKED_SECONDS 5.0 /* a pause is still part of a revisit; after this, hints stop */
#define FOLLOW_SECONDS 4.0
/* Descriptors bear half of this roll, so three views cover a camera tipped by 45 degrees either
 * way. */
#define ROLL_RADIANS 0.52f
/* A view is known, and no new keyframe, if this share of its keypoints are inliers of a hint. */
#define KNOWN_SHARE 0.4f
#define SAME_POSE_SHIFT 0.1f
#define SLACK_SECONDS 1e-6 /* sums of frame times are inexact */

struct places {
    struct places_settings settings;
    struct extractor *extractor;
    struct memory *memory;
    hamming_kernel *hamming;
    double last_seconds;
    struct finding last_hint;
    double since_hint; /* seconds */
    float next_roll;
    const struct sighting *sighting;
    struct view rolled;
};

const char *place_outcome_name(enum place_outcome outcome)
{
    static const char *const names[PLACE_OUTCOME_COUNT] = {
        "hint", "featureless", "standing", "no_candidate", "unverified", "low_score"};
    return names[outcome];
}

static void forget_motion(struct places *places)
{
    places->last_hint.slot = NO_SLOT;
}

struct places *places_new(const struct places_settings *settings, const char *path,
                          struct error *error)
{
    enum cpu_level level;
    struct places *places = allocate(1, sizeof *places, error);
    if (!places || !cpu_level_chosen(&level, error) ||
        !(places->extractor = extractor_new(error)) ||
        !(places->memory = memory_new(settings, path, error))) {
        places_free(places);
        return NULL;
    }
    places->settings = *settings;
    places->hamming = hamming_kernel_for(level);
    places->last_seconds = INFINITY;
    places->next_roll = ROLL_RADIANS;
    forget_motion(places);
    return places;
}

void places_free(struct places *places)
{
    if (!places)
        return;
    memory_free(places->memory);
    extractor_free(places->extractor);
    free(places);
}

bool places_load_more(struct places *places)
{
    return memory_load_more(places->memory);
}

void places_save(struct places *places)
{
    memory_save(places->memory);
}

void places_get_status(const struct places *places, struct places_status *status)
{
    memory_get_status(places->memory, status);
}

void places_set_pose_look_up(struct places *places, pose_look_up *look_up, void *context)
{
    memory_set_pose_look_up(places->memory, look_up, context);
}

bool places_change_room(struct places *places, const struct room_change *change, int *keyframes,
                        struct error *error)
{
    return memory_change_room(places->memory, change, keyframes, error);
}

bool places_clear(struct places *places, struct error *error)
{
    if (!memory_clear(places->memory, error))
        return false;
    forget_motion(places);
    return true;
}

static struct finding hint_to_follow(const struct places *places)
{
    struct finding hint = places->last_hint;
    if (hint.slot == NO_SLOT || places->since_hint > FOLLOW_SECONDS ||
        memory_id(places->memory, hint.slot) != hint.id)
        hint.slot = NO_SLOT;
    return hint;
}

/* When the upright view fails, one roll is tried: each side in turn, or the one that just worked.
 */
static void search_frame(struct places *places, struct search *search)
{
    search_view(search, &places->sighting->view, true);
    if (search->best.score >= places->settings.min_score || search->candidates == 0)
        return;
    extractor_detect(places->extractor, &places->sighting->base);
    extractor_describe_rolled(places->extractor, places->next_roll, &places->rolled);
    view_keep(&places->rolled, places->sighting->world);
    if (!search_view(search, &places->rolled, false) || search->best.score < 0.5f)
        places->next_roll = -places->next_roll;
}

static enum place_outcome recognise(struct places *places, struct place_match *match)
{
    struct search search = {
        .memory = places->memory,
        .hamming = places->hamming,
        .latest =
            places->sighting->travel_seconds - places->settings.recent_seconds + SLACK_SECONDS,
        .followed = hint_to_follow(places),
        .best.slot = NO_SLOT,
    };
    search_frame(places, &search);
    const struct finding *best = &search.best;
    if (best->slot == NO_SLOT ||
        !memory_read_identity(places->memory, best->slot, &match->keyframe) ||
        !memory_read_keypoints(places->memory, best->slot, &match->keypoints))
        return search.candidates ? PLACE_UNVERIFIED : PLACE_NO_CANDIDATE;
    match->score = best->score;
    match->shift = best->verification.shift / VIEW_WIDTH;
    match->inliers = best->verification.inliers;
    if (best->score < places->settings.min_score)
        return PLACE_LOW_SCORE;
    places->last_hint = *best;
    places->since_hint = 0;
    memory_mark_useful(places->memory, best->slot);
    return PLACE_HINT;
}

static void remember(struct places *places, const struct keyframe *identity,
                     struct place_result *result)
{
    if (result->outcome == PLACE_HINT) {
        if (result->match.inliers >=
            KNOWN_SHARE * keypoint_count(&places->sighting->view.keypoints))
            return;
        if (fabsf(result->match.shift) <= SAME_POSE_SHIFT)
            memory_mark_superseded(places->memory, places->last_hint.slot);
    }
    memory_add(places->memory, &places->sighting->view, identity, places->sighting->travel_seconds,
               result);
}

void places_step(struct places *places, const struct sighting *sighting,
                 const struct keyframe *identity, struct place_result *result)
{
    places->since_hint += fmax(identity->frame.seconds - places->last_seconds, 0);
    places->last_seconds = identity->frame.seconds;
    places->sighting = sighting;
    *result = (struct place_result){.outcome = PLACE_FEATURELESS};
    if (!sighting->usable)
        return;
    if (sighting->motion == MOTION_NONE && sighting->standing_seconds > PARKED_SECONDS) {
        result->outcome = PLACE_STANDING;
        return;
    }
    result->outcome = recognise(places, &result->match);
    if (sighting->motion == MOTION_MOVED)
        remember(places, identity, result);
}
