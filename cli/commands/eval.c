/* roomctl eval: replays tours through a model and scores its rooms, poses and hints. */
#include "cli/command.h"
#include "cli/findings.h"
#include "cli/floor_plan/floor_plan.h"
#include "cli/progress_meter.h"
#include "cli/tour_options.h"

#include <stdlib.h>

struct request {
    struct findings findings;
    int tour_count;
    const char *report_path, *rooms_path;
    bool json, no_hints;
};

static bool has_poses(const struct tour *tour)
{
    for (int i = 0; i < tour->frame_count; i++)
        if (tour->frames[i].has_pose)
            return true;
    return false;
}

/* Guesses of no hint at all. Scoring them finds the faults of a pair list before the long work. */
static bool prepare_hints(struct replay *replay, const char *pairs_path, struct error *error)
{
    const struct tour *tour = replay->tour;
    if (!(replay->guesses = allocate(tour->frame_count, sizeof *replay->guesses, error)))
        return false;
    for (int i = 0; i < tour->frame_count; i++)
        replay->guesses[i].match = -1;
    struct hint_score score = {0};
    bool ok = !pairs_path ||
              hint_score_compute(tour, replay->guesses, replay->places, pairs_path, &score, error);
    hint_score_free(&score);
    return ok;
}

static bool evaluate(const struct request *request, const struct model *model,
                     const struct tour *tour, struct error *error)
{
    struct findings findings = request->findings;
    const struct places_settings places = DEFAULT_PLACES_SETTINGS;
    struct progress_meter meter;
    struct progress progress = progress_meter_start(&meter, request->json);
    struct replay replay = {model,   tour, request->tour_count, request->no_hints, &progress,
                            &places, NULL};
    bool wants_hints = !request->no_hints && (findings.pairs_path || has_poses(tour));
    struct hint_score hints = {0};
    struct evaluation *evaluation = NULL;
    bool ok = (!wants_hints || prepare_hints(&replay, findings.pairs_path, error)) &&
              (evaluation = evaluation_new(&replay, error)) &&
              (!wants_hints || hint_score_compute(tour, replay.guesses, &places,
                                                  findings.pairs_path, &hints, error));
    progress_meter_stop(&meter);

    findings.evaluation = evaluation;
    findings.hints = wants_hints ? &hints : NULL;
    findings.min_hint_score = places.min_score;
    if (ok)
        (request->json ? findings_print_json : findings_print)(&findings);
    if (ok && request->report_path)
        ok = findings_write_report(&findings, request->report_path, error);
    free(replay.guesses);
    hint_score_free(&hints);
    evaluation_free(evaluation);
    return ok;
}

static int run(int argc, char **argv)
{
    struct request request = {.findings.fps = DEFAULT_FPS};
    struct findings *findings = &request.findings;
    const struct option_spec options[] = {
        {"report", "FILE.html", "also write a report to open in a browser",
         .text = &request.report_path},
        ROOMS_OPTION_SPEC(&request.rooms_path),
        FPS_OPTION_SPEC(&findings->fps),
        {"pairs", "FILE.csv",
         "score hints against this list of true pairs, with the columns frame and match, and not "
         "against poses",
         .text = &findings->pairs_path},
        {"no-hints", NULL,
         "score the light path of roomd --no-hints: rooms, with no matching, poses or hints",
         .flag = &request.no_hints},
        JSON_OPTION_SPEC(&request.json),
        {0},
    };
    const struct usage usage = {
        "roomctl eval",
        "MODEL TOUR...",
        "Replays each tour as the daemon would, and compares the rooms and poses with\n"
        "the tour's own. Use other drives than those that the model was trained on.\n\n"
        "Given poses or --pairs, it also scores hints, with the tours as one stream.",
        2,
        ANY_NUMBER_OF_OPERANDS,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    if (findings->pairs_path && request.no_hints)
        return usage_error(usage.command, "--pairs scores hints, which --no-hints turns off");
    findings->model_path = operands.items[0];
    findings->tour_names = operands.items + 1;
    request.tour_count = operands.count - 1;

    struct error error;
    if (request.report_path && !report_check(request.report_path, operands, &error))
        return command_failed(&error);
    struct model *model = model_load(findings->model_path, &error);
    struct tour *tour =
        model ? tours_open(findings->tour_names, request.tour_count, findings->fps, &error) : NULL;
    if (tour)
        tour_set_camera(tour, &model_summary(model)->recipe.camera);
    bool ok = tour && floor_plan_label(request.rooms_path, tour, &error) &&
              evaluate(&request, model, tour, &error);
    tour_free(tour);
    model_free(model);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command eval_command = {COMMANDS_MODELS, "Score a model on tours", run};
