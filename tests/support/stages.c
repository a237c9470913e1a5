#include "tests/support/stages.h"

#include "core/tour/tour.h"

#include <stdio.h>

static bool visit_all(struct stages *stages, const struct tour *tour, stage_visitor *visit,
                      struct error *error)
{
    const struct model *model = stages->model;
    const struct framing *framing = &model->summary.framing;
    struct image frame = {framing->width, framing->height, framing->width,
                          arena_take(&stages->arena, framing->width, framing->height)};
    stages->describer = describer_new(&model->summary.recipe.features, frame.width, frame.height,
                                      model->vocabularies, &stages->kernels, &stages->arena);
    stages->projector = projector_new(&model->projection, &stages->kernels, &stages->arena);
    if (!arena_check(&stages->arena, error) || !kernels_choose(&stages->kernels, error))
        return false;
    for (int number = 0; number < tour->frame_count; number++) {
        if (!tour_read(tour, number, framing->aspect, &frame, error))
            return false;
        visit(stages, &frame, tour->frames[number].seconds);
    }
    return true;
}

int stages_visit_frames(int argc, char **argv, stage_visitor *visit)
{
    struct error error = {"expected MODEL TOUR"};
    struct model *model = argc == 3 ? model_load(argv[1], &error) : NULL;
    struct tour *tour = model ? tour_open((const char *const *)argv + 2, 1, 5, &error) : NULL;
    struct stages stages = {.model = model};
    int frames = tour && visit_all(&stages, tour, visit, &error) ? tour->frame_count : 0;
    if (!frames)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&stages.arena);
    tour_free(tour);
    model_free(model);
    return frames;
}
