#include "cli/training.h"

#include "cli/progress_meter.h"
#include "cli/tour_options.h"

#include <stdio.h>

static void note_blind_frames(const struct tour *tour, const struct model_summary *summary)
{
    int left_out = 0;
    for (int i = 0; i < tour->frame_count; i++)
        left_out += tour->frames[i].room != NO_ROOM;
    for (int i = 0; i < summary->room_count; i++)
        left_out -= summary->rooms[i].labelled_frames;
    if (left_out)
        fprintf(stderr, "Note: left out as dark, covered or blank: %d of the labelled frames\n",
                left_out);
}

struct model *train_tours(const char *const *names, int count, const struct train_request *request,
                          struct error *error)
{
    struct tour *tour = tours_open(names, count, request->fps, error);
    if (!tour)
        return NULL;
    struct progress_meter meter;
    struct training training = request->training;
    training.progress = progress_meter_start(&meter, request->json);
    struct model *model = train(tour, &training, error);
    progress_meter_stop(&meter);
    if (model && training.label_fraction == 1)
        note_blind_frames(tour, model_summary(model));
    tour_free(tour);
    return model;
}
