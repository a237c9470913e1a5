#include "cli/train_taught.h"

#include "cli/print.h"
#include "cli/request.h"
#include "cli/summary.h"
#include "cli/tour_options.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A model is clearly poor if it gets less than this far from guessing towards being always right.
 * Held-out stretches of a single pass show new views, so a usable model may score well under 1. */
static const double LEAST_SKILL = 1.0 / 3;
/* Fewer held-out frames than this prove nothing about a room. */
enum { LEAST_CHECKED = 5, CONFUSIONS_NAMED = 3 };

/* Training takes a while, during which a forgotten recording would label whatever comes. */
static bool stop_teaching(const struct address *address, struct error *error)
{
    json_t *status = control_ask(address, "status", NULL, error);
    if (!status)
        return fail(error, "with no TOUR, train learns what a running roomd was taught, but %s",
                    error->message);
    bool teaching = json_is_object(json_object_get(status, "teaching"));
    json_decref(status);
    if (!teaching)
        return true;
    fputs("Note: stopped recording.\n", stderr);
    json_t *reply = control_ask(address, "teach-stop", NULL, error);
    bool stopped = reply != NULL;
    json_decref(reply);
    return stopped;
}

static bool check_tour(const json_t *tour, struct error *error)
{
    if (*field_text(tour, "error"))
        return fail(error, "%s; mend it, or remove the tour '%s'", field_text(tour, "error"),
                    field_text(tour, "name"));
    return !access(field_text(tour, "file"), R_OK) ||
           fail(error, "%s: %s; train on the daemon's machine, as its user or one of its group",
                field_text(tour, "file"), strerror(errno));
}

static struct model *train_on(const json_t *taught, struct train_request request,
                              struct error *error)
{
    const json_t *tours = json_object_get(taught, "tours"), *tour;
    size_t rooms = json_array_size(json_object_get(taught, "rooms")), index;
    const char **files = allocate(json_array_size(tours), sizeof *files, error);
    bool ok = files != NULL;
    int count = 0;
    json_array_foreach (tours, index, tour) {
        ok = ok && check_tour(tour, error);
        if (ok && field_number(tour, "frames") > 0)
            files[count++] = field_text(tour, "file");
    }
    ok = ok &&
         (rooms >= 2 || fail(error, "%s been taught; record at least two with 'roomctl teach ROOM'",
                             rooms ? "only one room has" : "no room has"));
    /* The daemon has thinned the frames already, to its own rate. */
    if (request.fps == DEFAULT_FPS)
        request.fps = MAX(request.fps, field_number(taught, "fps"));
    struct model *model = ok ? train_tours(files, count, &request, error) : NULL;
    free(files);
    return model;
}

static double confusion_of(const struct model_room *room)
{
    bool counts = room->checked >= LEAST_CHECKED && room->confused_with >= 0;
    return counts ? (double)room->confused / room->checked : 0;
}

static void name_confusions(const struct model_summary *summary, struct error *error)
{
    bool named[MAX_ROOMS] = {false};
    for (int count = 0; count < CONFUSIONS_NAMED; count++) {
        int worst = -1;
        for (int room = 0; room < summary->room_count; room++)
            if (!named[room] && confusion_of(&summary->rooms[room]) >
                                    (worst < 0 ? 0 : confusion_of(&summary->rooms[worst])))
                worst = room;
        if (worst < 0)
            return;
        named[worst] = true;
        const struct model_room *room = &summary->rooms[worst];
        fail(error, "%s%s '%.80s' is taken for '%.80s' (%.0f%%)", error->message, count ? "," : ":",
             room->name, summary->rooms[room->confused_with].name, 100 * confusion_of(room));
    }
}

/* By the mean over rooms, so that naming the largest room everywhere earns nothing. */
static bool is_good_enough(const struct model_summary *summary, struct error *error)
{
    double sum = 0;
    int judged = 0;
    for (const struct model_room *room = summary->rooms;
         room < summary->rooms + summary->room_count; room++)
        if (room->checked >= LEAST_CHECKED) {
            sum += (double)room->right / room->checked;
            judged++;
        }
    double chance = 1.0 / summary->room_count;
    if (!judged || sum / judged >= chance + LEAST_SKILL * (1 - chance))
        return true;
    fail(error, "not installed, because the average room is right in only %.0f%% of its frames",
         100 * sum / judged);
    name_confusions(summary, error);
    return fail(
        error,
        "%s. Teach those rooms more, merge them with 'roomctl rooms rename', or give --force",
        error->message);
}

static json_t *install(const struct model *model, const struct address *address,
                       struct error *error)
{
    struct control_request request = {.command = "install"};
    request.sent.bytes = (uint8_t *)model_bytes(model, &request.sent.size);
    json_t *reply = control_call(address, &request, error);
    if (!reply)
        fail(error, "cannot install the model: %s", error->message);
    return reply;
}

static void show_outcome(const json_t *reply, const char *output)
{
    if (output) {
        fputs("Wrote ", stdout);
        print_text(stdout, output);
        puts("; the daemon's model is unchanged.");
    } else if (!json_is_true(json_object_get(reply, "changed"))) {
        puts("The daemon already runs this very model.");
    } else {
        printf("Installed, and running.%s\n", *field_text(reply, "previous")
                                                  ? " 'roomctl rollback' brings back the last one."
                                                  : "");
    }
}

static bool deliver(const struct model *model, const struct train_request *request,
                    const struct taught_options *options, struct error *error)
{
    const struct model_summary *summary = model_summary(model);
    json_t *reply = NULL;
    if (!request->output && (options->force || is_good_enough(summary, error)))
        reply = install(model, &options->address, error);
    bool ok = request->output ? model_save(model, request->output, error) : reply != NULL;
    if (request->json) {
        json_t *result = summary_json(summary);
        json_object_set_new(result, "installed", json_boolean(reply));
        json_object_set_new(result, "reason", json_text(ok ? NULL : error->message));
        print_json(stdout, result);
    } else {
        summary_print(summary);
        if (ok)
            show_outcome(reply, request->output);
    }
    fflush(stdout);
    show_note(reply);
    json_decref(reply);
    return ok;
}

int train_taught(const struct train_request *request, const struct taught_options *options)
{
    struct error error;
    if (!stop_teaching(&options->address, &error))
        return command_failed(&error);
    json_t *taught = control_ask(&options->address, "taught", NULL, &error);
    struct model *model = taught ? train_on(taught, *request, &error) : NULL;
    bool ok = model && deliver(model, request, options, &error);
    model_free(model);
    json_decref(taught);
    return ok ? EXIT_DONE : command_failed(&error);
}
