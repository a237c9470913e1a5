#include "cli/train/training.h"

#include "cli/floor_plan/floor_plan.h"
#include "cli/note.h"
#include "cli/progress_meter.h"
#include "cli/summary.h"
#include "cli/tour_options.h"
#include "cli/train/model_check.h"

static void note_blind_frames(const struct tour *tour, const struct model_summary *summary)
{
    int left_out = 0;
    for (int i = 0; i < tour->frame_count; i++)
        left_out += tour->frames[i].room != NO_ROOM;
    for (int i = 0; i < summary->room_count; i++)
        left_out -= summary->rooms[i].labelled_frames;
    if (left_out)
        note("left out as dark, covered or blank: %d of the labelled frames", left_out);
}

struct model *train_tours(const char *const *names, int count, const struct train_request *request,
                          struct error *error)
{
    struct tour *tour =
        tours_open(names, count, request->fps > 0 ? request->fps : DEFAULT_FPS, error);
    if (!tour || !floor_plan_label(request->rooms, tour, error)) {
        tour_free(tour);
        return NULL;
    }
    tour_set_camera(tour, &request->training.recipe.camera);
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

json_t *trained_json(const struct model *model)
{
    json_t *result = summary_json(model_summary(model));
    model_check_add_fields(model_summary(model), result);
    return result;
}

void show_written(const struct model *model, const char *path)
{
    struct error reason;
    say("Wrote %s", path);
    if (!model_check(model_summary(model), &reason))
        note("the model is poor: %s", reason.message);
}
