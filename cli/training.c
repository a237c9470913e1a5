#include "cli/training.h"

#include "cli/progress_meter.h"
#include "cli/tour_options.h"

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
    tour_free(tour);
    return model;
}
