/* time_stages MODEL TOUR: CPU milliseconds a frame, by stage.
 * time_stages --levels: the kernel levels that this processor runs. */
#include "core/base/clock.h"
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/features/blind.h"
#include "tests/support/stages.h"

#include <stdio.h>
#include <string.h>

enum { HISTOGRAM, PROJECTION, SVM, FILTER, STAGE_COUNT };

static double spent[STAGE_COUNT];

static void lap(int stage, double *started)
{
    double now = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    spent[stage] += now - *started;
    *started = now;
}

static void time_frame(struct stages *stages, const struct image *frame, double seconds)
{
    static struct room_filter *room_filter;
    static double previous;
    static float embedding[MAX_DIMENSIONS];
    struct judgement judgement;
    const struct model *model = stages->model;
    if (!room_filter)
        room_filter = room_filter_new(&model->hmm, &stages->kernels, &stages->arena);
    double started = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    describer_look(stages->describer, frame);
    const struct histogram *histogram =
        describer_count(stages->describer, recipe_live_region(&model->summary.recipe));
    lap(HISTOGRAM, &started);
    projector_embed(stages->projector, histogram, embedding);
    vector_normalise(embedding, model->projection.width);
    lap(PROJECTION, &started);
    classifier_judge(&model->classifier, &stages->kernels, embedding, -1, &judgement);
    lap(SVM, &started);
    room_filter_step(room_filter,
                     &(struct observation){.embedding = embedding,
                                           .judgement = &judgement,
                                           .seconds = seconds - previous,
                                           .blind = image_is_blind(frame)},
                     &(struct belief){0});
    previous = seconds;
    lap(FILTER, &started);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--levels")) {
        for (enum cpu_level level = CPU_PORTABLE; level <= cpu_level_supported(); level++)
            puts(cpu_level_name(level));
        return 0;
    }
    static const char *const names[STAGE_COUNT] = {"histogram", "kernel PCA and whitening", "SVM",
                                                   "blind test and room filter"};
    int frames = stages_visit_frames(argc, argv, time_frame);
    for (int stage = 0; frames && stage < STAGE_COUNT; stage++)
        printf("%.4f %s\n", 1000 * spent[stage] / frames, names[stage]);
    return !frames;
}
