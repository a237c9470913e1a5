#include "core/localiser/recogniser.h"

#include "core/base/vectors.h"
#include "core/features/blind.h"
#include "core/map/map_tracker.h"
#include "core/model/stages.h"

#include <math.h>
#include <stdlib.h>

/* Keeps `room` from flickering while the open-set score hovers at its threshold. */
#define HYSTERESIS 0.02f

struct recogniser {
    const struct model *model;
    struct kernels kernels;
    struct describer *describer;
    struct projector *projector;
    struct room_filter *room_filter; /* NULL when the model has no rooms */
    struct map_tracker *tracker;     /* NULL when it has no keyframes */
    float *embedding, *scores;
    struct judgement judgement;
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
    recogniser->previous_room = -1;
    recogniser->describer = describer_new(&recipe->features, recipe->width, recipe->height,
                                          model->vocabularies, kernels, arena);
    recogniser->projector = projector_new(&model->projection, kernels, arena);
    if (room_count)
        recogniser->room_filter = room_filter_new(&model->hmm, kernels, arena);
    if (model->summary.map.keyframe_count)
        recogniser->tracker = map_tracker_new(&model->summary.map, kernels, arena);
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
    recogniser->previous_room = -1;
    if (recogniser->room_filter)
        room_filter_reset(recogniser->room_filter);
    if (recogniser->tracker)
        map_tracker_reset(recogniser->tracker);
}

static void embed_and_decide(struct recogniser *recogniser, const struct image *frame)
{
    const struct model *model = recogniser->model;
    const struct recipe *recipe = &model->summary.recipe;
    describer_look(recogniser->describer, frame);
    projector_embed(recogniser->projector,
                    describer_count(recogniser->describer, recipe_live_region(recipe)),
                    recogniser->embedding);
    if (recipe->unit_length)
        vector_normalise(recogniser->embedding, model->projection.width);
    classifier_judge(&model->classifier, &recogniser->kernels, recogniser->embedding, -1,
                     &recogniser->judgement);
    if (!recipe->unit_length)
        vector_normalise(recogniser->embedding, model->projection.width);
}

void recogniser_step(struct recogniser *recogniser, const struct image *image,
                     const struct frame *frame, struct recognition *result)
{
    const struct model *model = recogniser->model;
    const int rejections = model->summary.recipe.rejections;
    embed_and_decide(recogniser, image);
    *result = (struct recognition){.state = ROOM_UNKNOWN,
                                   .raw = -1,
                                   .best = -1,
                                   .room = -1,
                                   .scores = recogniser->scores,
                                   .embedding = recogniser->embedding};
    if (!recogniser->room_filter)
        return;
    struct observation observation = {recogniser->embedding, &recogniser->judgement, frame->seconds,
                                      .blind = rejections & REJECT_BLIND && image_is_blind(image)};
    struct belief belief;
    room_filter_step(recogniser->room_filter, &observation, &belief);
    result->raw = belief.raw;
    result->best = belief.best;
    result->confidence = calibrate_belief(&model->calibration, &belief, model->summary.room_count,
                                          recogniser->scores);
    const float threshold = model->calibration.known_threshold +
                            (recogniser->previous_room < 0 ? HYSTERESIS : -HYSTERESIS);
    if (observation.blind) {
        result->state = ROOM_BLIND;
    } else if (!(rejections & REJECT_UNKNOWN) || belief.open_set_score >= threshold) {
        result->state = ROOM_KNOWN;
        result->room = belief.best;
    }
    result->changed = result->room != recogniser->previous_room;
    recogniser->previous_room = result->room;
}

void recogniser_locate(struct recogniser *recogniser, const struct sighting *sighting,
                       const struct frame *frame, struct location *location)
{
    *location = (struct location){.fix_age = NAN};
    if (recogniser->tracker)
        map_tracker_step(recogniser->tracker, sighting, frame, recogniser->embedding, location);
}

const char *room_state_name(enum room_state state)
{
    return state == ROOM_KNOWN ? "known" : state == ROOM_BLIND ? "blind" : "unknown";
}
