#include "core/localiser/recogniser.h"

#include "core/base/vectors.h"
#include "core/features/blind.h"
#include "core/localiser/fusion.h"
#include "core/model/stages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Keeps `room` from flickering while the open-set score hovers at its threshold. */
#define HYSTERESIS 0.02f
/* Of two rooms that look the same, one is named only if the way there makes it this likely. */
#define LEAST_SHARE_AMONG_ALIASES 0.8f
/* The filter's room is outvoted if the map gives it less than this share of what it gives another.
 */
#define OUTVOTED_SHARE 0.25f

struct recogniser {
    const struct model *model;
    struct kernels kernels;
    struct describer *describer;
    struct projector *projector;
    struct room_filter *room_filter; /* NULL when the model has no rooms */
    struct map_tracker *tracker;     /* NULL when it has no keyframes */
    struct fusion fusion;
    struct blind_test blind_test;
    float *embedding, *scores;
    struct judgement judgement;
    struct belief belief;
    float matchability[MAX_ROOMS];
    bool allowed[MAX_ROOMS], any_allowed; /* in the map that the robot says it is in */

    bool has_previous;
    bool has_matches; /* a view since the past was forgotten has been matched with the map */
    struct frame previous;
    int previous_room;
    struct arena arena;
};

struct recogniser *recogniser_new(const struct model *model, struct error *error)
{
    struct recogniser *recogniser = allocate(1, sizeof *recogniser, error);
    if (!recogniser)
        return NULL;
    const struct recipe *recipe = &model->summary.recipe;
    const int room_count = model->summary.room_count;
    const struct kernels *kernels = &recogniser->kernels;
    struct arena *arena = &recogniser->arena;
    recogniser->model = model;
    recogniser->previous_room = NO_ROOM;
    recogniser->describer = describer_new(&recipe->features, recipe->width, recipe->height,
                                          model->vocabularies, kernels, arena);
    recogniser->projector = projector_new(&model->projection, kernels, arena);
    if (room_count)
        recogniser->room_filter = room_filter_new(&model->hmm, kernels, arena);
    if (model->summary.map.keyframe_count)
        recogniser->tracker = map_tracker_new(&model->summary.map, kernels, arena);
    rooms_matchability(&model->summary.map, room_count, recogniser->matchability);
    ARENA_ARRAY(arena, recogniser->embedding, model->projection.width);
    ARENA_ARRAY(arena, recogniser->scores, room_count);
    if (arena_check(arena, error) && kernels_choose(&recogniser->kernels, error))
        return recogniser;
    recogniser_free(recogniser);
    return NULL;
}

void recogniser_free(struct recogniser *recogniser)
{
    if (recogniser)
        arena_free(&recogniser->arena);
    free(recogniser);
}

void recogniser_reset(struct recogniser *recogniser)
{
    recogniser->previous_room = NO_ROOM;
    recogniser->has_previous = false;
}

static void embed_and_judge(struct recogniser *recogniser, const struct image *image)
{
    const struct model *model = recogniser->model;
    const struct recipe *recipe = &model->summary.recipe;
    describer_look(recogniser->describer, image);
    projector_embed(recogniser->projector,
                    describer_count(recogniser->describer, recipe_live_region(recipe)),
                    recogniser->embedding);
    if (recipe->unit_length)
        vector_normalise(recogniser->embedding, model->projection.width);
    classifier_judge(&model->classifier, &recogniser->kernels, recogniser->embedding, NO_ROOM,
                     &recogniser->judgement);
    if (!recipe->unit_length)
        vector_normalise(recogniser->embedding, model->projection.width);
}

/* Forgets the past at a cut, and when the robot names another map. Returns the seconds since the
 * previous frame. */
static float enter_frame(struct recogniser *recogniser, const struct frame *frame)
{
    const struct model_summary *summary = &recogniser->model->summary;
    const struct frame previous = recogniser->previous;
    const bool is_cut = !recogniser->has_previous || frame_is_cut(&previous, frame);
    recogniser->has_previous = true;
    recogniser->previous = *frame;
    if (!is_cut && !strcmp(previous.map, frame->map))
        return frame->seconds - previous.seconds;
    rooms_in_map(&summary->map, frame->map, summary->room_count, recogniser->allowed);
    recogniser->any_allowed = memchr(recogniser->allowed, true, summary->room_count);
    recogniser->has_matches = false;
    if (recogniser->room_filter)
        room_filter_reset(recogniser->room_filter);
    if (is_cut)
        recogniser->blind_test.columns = 0;
    if (recogniser->tracker && is_cut)
        map_tracker_reset(recogniser->tracker);
    return 0;
}

/* By the room filter alone. */
static struct room_decision decide(const struct recogniser *recogniser, float seconds)
{
    const struct model *model = recogniser->model;
    const struct belief *belief = &recogniser->belief;
    const float margin = belief->open_set_score - model->calibration.known_threshold;
    const int count = model->summary.room_count;
    memcpy(recogniser->scores, belief->probabilities, count * sizeof(float));
    return (struct room_decision){
        .known = margin >= (recogniser->previous_room == NO_ROOM ? HYSTERESIS : -HYSTERESIS),
        .best = belief->best,
        .confidence = belief_confidence(&model->calibration, belief),
        .scores = recogniser->scores,
        .room_count = count,
        .open_set_margin = margin,
        .matchability = recogniser->matchability[belief->best],
        .seconds = seconds};
}

/* `by_pose`: a pose settles what the view cannot, in the dark and among aliases. */
static void conclude(struct recogniser *recogniser, struct room_decision decision, bool by_pose,
                     struct recognition *result)
{
    const struct belief *belief = &recogniser->belief;
    const int count = decision.room_count,
              rejections = recogniser->model->summary.recipe.rejections;
    if (!by_pose) {
        decision.known &= belief->share_among_aliases >= LEAST_SHARE_AMONG_ALIASES;
        decision.confidence = MIN(decision.confidence, belief->share_among_aliases);
    }
    /* A blind frame adds nothing, so it is no surer than what is left of the past. */
    if (belief->blind && !by_pose)
        decision.confidence =
            MIN(decision.confidence,
                belief->probabilities[belief->best] / vector_sum(belief->probabilities, count));
    decision.known = recogniser->any_allowed && (decision.known || !(rejections & REJECT_UNKNOWN));
    result->state = belief->blind ? ROOM_BLIND : decision.known ? ROOM_KNOWN : ROOM_UNKNOWN;
    result->raw = belief->raw;
    result->best = decision.best;
    result->room = result->state == ROOM_KNOWN ? decision.best : NO_ROOM;
    /* The scores sum to 1, so none of them can say that the room may be no taught one. */
    const float score = temper_scores(decision.scores, count, decision.best, decision.confidence);
    result->confidence = recogniser->any_allowed ? MIN(score, decision.confidence) : 0;
    result->changed = result->room != recogniser->previous_room;
    recogniser->previous_room = result->room;
}

/* A room that the matches favour far above the filter's own. Aliases get like votes, and so no
 * suggestion. */
static void suggest_room(struct recogniser *recogniser, const struct room_evidence *evidence)
{
    const int believed = recogniser->belief.best;
    if (evidence->likeliest != NO_ROOM && evidence->log_odds > evidence->expected_log_odds &&
        evidence->rooms[believed] < OUTVOTED_SHARE * evidence->rooms[evidence->likeliest])
        room_filter_suggest(recogniser->room_filter, evidence->likeliest);
}

static void filter_rooms(struct recogniser *recogniser, const struct image *image, float seconds,
                         bool is_parked)
{
    const struct observation observation = {
        .embedding = recogniser->embedding,
        .judgement = &recogniser->judgement,
        .seconds = seconds,
        .blind = recogniser->model->summary.recipe.rejections & REJECT_BLIND &&
                 blind_test_step(&recogniser->blind_test, image),
        .parked = is_parked,
        .allowed = recogniser->any_allowed ? recogniser->allowed : NULL};
    room_filter_step(recogniser->room_filter, &observation, &recogniser->belief);
}

/* With what the map said of the previous frame, if anything. */
static void label_by_past(struct recogniser *recogniser, const struct image *image,
                          const struct frame *frame, float seconds, struct recognition *result)
{
    const bool has_evidence = recogniser->has_matches;
    struct room_evidence evidence = {0};
    if (has_evidence) {
        room_evidence_gather(recogniser->tracker, frame, recogniser->model->summary.room_count,
                             &evidence);
        suggest_room(recogniser, &evidence);
    }
    filter_rooms(recogniser, image, seconds, evidence.is_parked);
    struct room_decision decision = decide(recogniser, seconds);
    /* After a change of scene, the last frame's pose and matches may be of somewhere else. */
    const bool is_fused = has_evidence && !recogniser->belief.scene_changed;
    if (is_fused)
        fusion_step(&recogniser->fusion, &evidence, &decision);
    else if (has_evidence)
        fusion_doubt(&recogniser->fusion, &decision);
    conclude(recogniser, decision, is_fused && evidence.by_pose, result);
}

/* With what the map says of this very frame. */
static void label_alone(struct recogniser *recogniser, const struct image *image,
                        const struct frame *frame, float seconds, struct perception *perception)
{
    if (!perception->location.located)
        map_tracker_search_widely(recogniser->tracker, &perception->sighting, frame,
                                  recogniser->embedding);
    filter_rooms(recogniser, image, seconds, false);
    struct room_decision decision = decide(recogniser, seconds);
    struct room_evidence evidence;
    room_evidence_gather(recogniser->tracker, NULL, decision.room_count, &evidence);
    fusion_start(&recogniser->fusion, &evidence, &decision);
    conclude(recogniser, decision, evidence.by_pose, &perception->recognition);
}

static void locate(struct recogniser *recogniser, struct front_end *front_end,
                   const struct image *image, const struct frame *frame,
                   struct perception *perception)
{
    front_end_step(front_end, image, frame, &perception->sighting);
    if (recogniser->tracker)
        map_tracker_step(recogniser->tracker, &perception->sighting, frame, recogniser->embedding,
                         &perception->location);
}

void recogniser_step(struct recogniser *recogniser, struct front_end *front_end,
                     const struct image *image, const struct frame *frame,
                     struct perception *perception, label_handler *on_label, void *context)
{
    const float seconds = enter_frame(recogniser, frame);
    const bool is_alone = front_end && recogniser->tracker && !recogniser->has_matches;
    struct recognition *result = &perception->recognition;
    *result = (struct recognition){.state = ROOM_UNKNOWN,
                                   .raw = NO_ROOM,
                                   .best = NO_ROOM,
                                   .room = NO_ROOM,
                                   .scores = recogniser->scores,
                                   .embedding = recogniser->embedding};
    perception->location = (struct location){.fix_age = NAN};

    embed_and_judge(recogniser, image);
    if (is_alone)
        locate(recogniser, front_end, image, frame, perception);
    if (recogniser->room_filter && is_alone)
        label_alone(recogniser, image, frame, seconds, perception);
    else if (recogniser->room_filter)
        label_by_past(recogniser, image, frame, seconds, result);
    if (on_label)
        on_label(context, result);
    if (front_end && !is_alone)
        locate(recogniser, front_end, image, frame, perception);
    recogniser->has_matches |= is_alone && result->state != ROOM_BLIND;
}

void recogniser_placement(const struct recogniser *recogniser, struct placement *placement)
{
    const struct model_summary *summary = &recogniser->model->summary;
    const struct map_tracker *tracker = recogniser->tracker;
    placement->camera = tracker ? tracker->camera : summary->map.camera;
    placement->camera.aspect =
        summary->map.camera.focal ? summary->map.camera.aspect : summary->framing.aspect;
    placement->map_has_poses = summary->map.posed_count;
    placement->has_depths = tracker && tracker->navigator.solved == &tracker->search.resection;
    if (placement->has_depths)
        memcpy(placement->depths, tracker->navigator.egomotion.depths, sizeof placement->depths);
}

const char *room_state_name(enum room_state state)
{
    return state == ROOM_KNOWN ? "known" : state == ROOM_BLIND ? "blind" : "unknown";
}
