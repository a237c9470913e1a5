/* One frame through the place memory: search, weigh the sequences, and remember. */
#include "core/loops/places.h"

#include "core/loops/strategy.h"

#include <math.h>
#include <stdlib.h>

#define PARKED_SECONDS 5.0 /* a pause is still part of a revisit; after this, hints stop */
#define LOOK_PIXELS 10.0   /* of travel, which make a view new evidence */
#define LINK_PIXELS 100.0  /* of travel before and after a link, which is taken for its place */
#define LINK_SCORE 0.9f    /* not min_score: what is published must not change what is believed */
#define SAME_POSE_SHIFT 0.1f
#define SLACK_SECONDS 1e-6 /* sums of frame times are inexact */

/* A robot that loses its view while it moves, as in a sharp turn, adds this many more keyframes. */
enum { COASTING_KEYFRAMES = 2 };
/* Fewer attached keypoints than this cannot make two places look alike. */
enum { MISLEADING_KEYPOINTS = 10 };

struct places {
    struct places_settings settings;
    struct memory *memory;
    hamming_kernel *hamming;
    struct strategy strategy;
    struct sequences sequences;

    int cuts;
    struct travel travel; /* at the frame before */
    double cut_seconds;   /* of travel, at the last cut */
    double route_pixels;  /* where the present run of moves began */
    int coasting;         /* keyframes left */
    unsigned learnt;      /* attached keypoints, when the keyframes were last rid of them */
    struct finding link;  /* the latest match to reach LINK_SCORE; its id is 0 if there is none */
    double link_pixels;
};

const char *place_outcome_name(enum place_outcome outcome)
{
    static const char *const names[PLACE_OUTCOME_COUNT] = {
        "hint", "featureless", "standing", "no_candidate", "unverified", "low_score"};
    return names[outcome];
}

struct places *places_new(const struct places_settings *settings, const char *path,
                          struct error *error)
{
    struct kernels kernels;
    struct places *places = allocate(1, sizeof *places, error);
    if (!places || !kernels_choose(&kernels, error) ||
        !(places->strategy.extractor = extractor_new(error)) ||
        !(places->memory = memory_new(settings, path, error))) {
        places_free(places);
        return NULL;
    }
    places->settings = *settings;
    places->hamming = kernels.hamming;
    sequences_reset(&places->sequences);
    return places;
}

void places_free(struct places *places)
{
    if (!places)
        return;
    memory_free(places->memory);
    extractor_free(places->strategy.extractor);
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
    sequences_reset(&places->sequences);
    return true;
}

/* The keyframes from before a cut are as old as those of an earlier run. */
static struct memory_scope scope_for(const struct places *places, const struct sighting *sighting,
                                     const struct frame *frame)
{
    const double latest = sighting->travel.seconds - places->settings.recent_seconds;
    return memory_scope(fmax(latest, places->cut_seconds) + SLACK_SECONDS, frame->map);
}

static bool has_lost_view(const struct sighting *sighting)
{
    return sighting->motion == MOTION_UNCLEAR && !sighting->unchanged;
}

/* Returns the finding with the highest score = P(the same scene) P(near | the same scene). */
static const struct finding *choose(struct places *places, const struct sighting *sighting,
                                    const struct frame *frame, const struct search *search,
                                    struct place_match *match)
{
    const double travelled = (sighting->travel.pixels - places->travel.pixels) / LOOK_PIXELS;
    const struct observation observation = {frame, sighting->travel.metres,
                                            has_lost_view(sighting) ? 1 : fmin(travelled, 1),
                                            search->findings, search->count};
    const struct finding *best = NULL;
    float log_odds[MAX_FINDINGS];
    sequences_step(&places->sequences, places->memory, &observation, log_odds);
    for (int i = 0; i < search->count; i++) {
        const float score =
            logistic(log_odds[i]) * logistic(finding_nearness(&search->findings[i]));
        if (!best || score > match->score) {
            best = &search->findings[i];
            match->score = score;
            match->identity = logistic(log_odds[i]);
        }
    }
    return best;
}

static enum place_outcome recognise(struct places *places, const struct sighting *sighting,
                                    const struct frame *frame, struct place_match *match,
                                    bool *is_known)
{
    struct search search = {
        .memory = places->memory,
        .hamming = places->hamming,
        .mount = frame->camera.mount,
        .scope = scope_for(places, sighting, frame),
    };
    if (sighting->usable)
        strategy_search(&places->strategy, &places->sequences, sighting, &search);
    *is_known = finding_explains(search_best(&search), &sighting->view);
    const struct finding *best = choose(places, sighting, frame, &search, match);
    if (!sighting->usable)
        return PLACE_FEATURELESS;
    if (!best || !memory_read_identity(places->memory, best->slot, &match->keyframe)) {
        match->score = 0;
        return search.has_candidates ? PLACE_UNVERIFIED : PLACE_NO_CANDIDATE;
    }
    match->shift = remainderf(best->verification.shift + best->turn, VIEW_WIDTH) / VIEW_WIDTH;
    match->inliers = best->verification.inliers;
    match->cells = best->cells;
    if (match->score >= LINK_SCORE) {
        places->link = *best;
        places->link_pixels = sighting->travel.pixels;
        memory_mark_useful(places->memory, best->slot);
    }
    if (match->score < places->settings.min_score)
        return PLACE_LOW_SCORE;
    return memory_read_keypoints(places->memory, best->slot, &match->keypoints) ? PLACE_HINT
                                                                                : PLACE_UNVERIFIED;
}

static bool shows_new_view(struct places *places, const struct sighting *sighting)
{
    if (sighting->motion == MOTION_MOVED)
        places->coasting = sighting->unbroken_moves > 0 ? COASTING_KEYFRAMES : 0;
    if (!sighting->usable || sighting->unchanged)
        return false;
    if (sighting->motion != MOTION_UNCLEAR || places->coasting == 0 ||
        sighting->standing_seconds > PARKED_SECONDS)
        return sighting->motion == MOTION_MOVED;
    places->coasting--;
    return true;
}

static void remember(struct places *places, const struct sighting *sighting,
                     const struct keyframe *identity, struct place_result *result)
{
    if (result->match.score >= LINK_SCORE &&
        fabsf(places->link.verification.shift) <= SAME_POSE_SHIFT * VIEW_WIDTH &&
        sighting->unbroken_moves >= ROUTE_MOVES)
        memory_mark_superseded(places->memory, places->link.slot);
    memory_add(places->memory, &sighting->view, identity, sighting->travel, result);
}

static void connect_keyframes(struct places *places, const struct sighting *sighting)
{
    const struct finding *link = &places->link;
    if (sighting->motion != MOTION_MOVED)
        return;
    if (sighting->unbroken_moves <= 1)
        places->route_pixels = places->travel.pixels;
    if (sighting->unbroken_moves >= ROUTE_MOVES)
        memory_mark_route(places->memory, places->route_pixels);
    if (link->id != 0 && memory_id(places->memory, link->slot) == link->id &&
        sighting->travel.pixels <= places->link_pixels + LINK_PIXELS)
        memory_mark_revisit(places->memory, places->link_pixels - LINK_PIXELS, link->slot);
}

/* The keyframes that were added while a thing was being learnt still show it. They would match it
 * anywhere, when it next comes into view or the robot next starts. */
static void forget_attached(struct places *places, const struct attached *attached)
{
    if (attached->learnt - places->learnt < MISLEADING_KEYPOINTS)
        return;
    places->learnt = attached->learnt;
    int slots[2 * ATTACHED_MOVES];
    const int count = memory_list_newest(places->memory, 0, COUNT_OF(slots), slots);
    for (int i = 0; i < count; i++) {
        struct keypoints keypoints;
        bool world[MAX_KEYPOINTS];
        if (!memory_read_keypoints(places->memory, slots[i], &keypoints))
            return;
        attached_mark_world(attached, &keypoints, world);
        int dropped = 0;
        for (int keypoint = 0; keypoint < keypoint_count(&keypoints); keypoint++)
            dropped += !world[keypoint];
        if (dropped >= MISLEADING_KEYPOINTS)
            memory_keep_keypoints(places->memory, slots[i], world);
    }
}

void places_step(struct places *places, const struct sighting *sighting,
                 const struct keyframe *identity, struct place_result *result)
{
    const bool is_cut = sighting->cuts != places->cuts;
    const bool has_stood = sighting->standing_seconds > PARKED_SECONDS;
    if (is_cut) {
        places->cuts = sighting->cuts;
        places->cut_seconds = places->travel.seconds;
        places->link.id = 0;
        places->learnt = 0;
    }
    if (is_cut || sighting->may_be_kidnapped)
        sequences_reset(&places->sequences);

    *result =
        (struct place_result){.outcome = sighting->usable ? PLACE_STANDING : PLACE_FEATURELESS};
    bool is_known = false; /* hint or not, a second copy would only be a rival to the first */
    if (!has_stood || sighting->motion != MOTION_NONE)
        result->outcome = recognise(places, sighting, &identity->frame, &result->match, &is_known);
    if (shows_new_view(places, sighting) && !is_known)
        remember(places, sighting, identity, result);
    connect_keyframes(places, sighting);
    forget_attached(places, &sighting->attached);
    places->travel = sighting->travel;
}
