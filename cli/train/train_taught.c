#include "cli/train/train_taught.h"

#include "cli/note.h"
#include "cli/print.h"
#include "cli/request.h"
#include "cli/summary.h"
#include "cli/tour_options.h"
#include "cli/train/model_check.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Training takes a while, during which a forgotten recording would label whatever comes. */
static bool stop_teaching(const json_t *status, const struct address *address, struct error *error)
{
    if (!json_is_object(json_object_get(status, "teaching")))
        return true;
    note("stopped recording.");
    json_t *reply = control_ask(address, "teach-stop", NULL, error);
    bool stopped = reply != NULL;
    json_decref(reply);
    return stopped;
}

/* The taught pictures are whole, so they must be cropped as the daemon crops its frames. */
static bool follow_daemon(const json_t *status, const struct taught_options *options,
                          struct camera_setup *camera, struct error *error)
{
    const char *mount = json_string_value(json_object_get(status, "mount"));
    const char *crop = json_string_value(json_object_get(status, "crop"));
    return camera_setup_change(camera, options->has_mount ? NULL : mount,
                               options->has_crop ? NULL : crop, error);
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
    if (ok && request.rooms && !count)
        ok = fail(error, "nothing has been taught; record a drive with 'roomctl teach'");
    if (ok && !request.rooms && rooms < 2)
        ok = fail(error, "%s been taught; record at least two with 'roomctl teach ROOM'%s",
                  rooms ? "only one room has" : "no room has",
                  count && !rooms ? ", or label the unnamed drive with --rooms" : "");
    /* The daemon has thinned the frames already, to its own rate. */
    if (request.fps == 0)
        request.fps = MAX(DEFAULT_FPS, field_number(taught, "fps"));
    struct model *model = ok ? train_tours(files, count, &request, error) : NULL;
    free(files);
    return model;
}

static bool is_good_enough(const struct model_summary *summary, struct error *error)
{
    return model_check(summary, error) ||
           fail(error,
                "not installed, because %s. Teach those rooms more, merge them with 'roomctl rooms "
                "rename', or give --force",
                error->message);
}

/* Lets the daemon tell later whether the tours have changed since, whenever the model comes to run.
 * The model is good without that, so a failure is ignored. */
static void report_revision(const struct model *model, const json_t *taught,
                            const struct address *address)
{
    json_t *arguments = json_pack("{ssss}", "model", model_summary(model)->id, "revision",
                                  field_text(taught, "revision"));
    json_decref(control_ask(address, "trained", arguments, &(struct error){0}));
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

static void show_outcome(const struct model *model, const json_t *reply, const char *output)
{
    if (output) {
        show_written(model, output);
        puts("The daemon's model is unchanged.");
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
        json_t *result = trained_json(model);
        json_object_set_new(result, "installed", json_boolean(reply));
        json_object_set_new(result, "reason", json_text(ok ? NULL : error->message));
        print_json(stdout, result);
    } else {
        summary_print(summary);
        if (ok)
            show_outcome(model, reply, request->output);
    }
    fflush(stdout);
    show_note(reply);
    json_decref(reply);
    return ok;
}

int train_taught(struct train_request request, const struct taught_options *options)
{
    struct error error;
    const struct address *address = &options->address;
    json_t *status = control_ask(address, "status", NULL, &error), *taught = NULL;
    if (!status)
        fail(&error, "with no TOUR, train learns what a running roomd was taught, but %s",
             error.message);
    else if (stop_teaching(status, address, &error) &&
             follow_daemon(status, options, &request.training.recipe.camera, &error))
        taught = control_ask(address, "taught", NULL, &error);
    struct model *model = taught ? train_on(taught, request, &error) : NULL;
    if (model)
        report_revision(model, taught, address);
    bool ok = model && deliver(model, &request, options, &error);
    model_free(model);
    json_decref(taught);
    json_decref(status);
    return ok ? EXIT_DONE : command_failed(&error);
}
