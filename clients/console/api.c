#include "clients/console/api.h"

#include "core/base/numbers.h"
#include "wire/control.h"

#include <string.h>

static const double SNAPSHOT_TIMEOUT = 4;

struct call {
    struct api *api;
    const char *command;
    json_t *arguments;
    struct answer *answer;
};

struct route {
    const char *method, *name;
    bool (*serve)(const struct call *call, struct error *error);
};

/* Takes over `value`. NULL is a failure whose message is already set. */
static bool answer_with(const struct call *call, json_t *value, struct error *error)
{
    if (!value)
        return false;
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(value);
    *call->answer = (struct answer){"application/json", text, text ? strlen(text) : 0};
    return text || fail(error, "out of memory");
}

static bool answer_with_jpeg(const struct call *call, struct attachment jpeg)
{
    *call->answer = (struct answer){"image/jpeg", jpeg.bytes, jpeg.size};
    return true;
}

static bool serve_state(const struct call *call, struct error *error)
{
    json_t *training = trainer_report(call->api->trainer);
    json_t *state = history_present(call->api->history);
    json_object_set_new(state, "training", training);
    return answer_with(call, state, error);
}

static bool serve_past(const struct call *call, struct error *error)
{
    return answer_with(call, history_past(call->api->history), error);
}

static bool serve_frame(const struct call *call, struct error *error)
{
    struct attachment jpeg = {0};
    struct control_request request = {
        .command = "snapshot", .received = &jpeg, .timeout = SNAPSHOT_TIMEOUT};
    json_t *reply = control_call(call->api->daemon, &request, error);
    if (!reply)
        return false;
    history_keep_snapshot(call->api->history, reply, &jpeg);
    json_decref(reply);
    return answer_with_jpeg(call, jpeg);
}

static bool serve_seen(const struct call *call, struct error *error)
{
    struct attachment jpeg;
    return history_picture(call->api->history, field_text(call->arguments, "id"), &jpeg, error) &&
           answer_with_jpeg(call, jpeg);
}

/* Passes the request to the daemon, as the control command of the same name. */
static bool relay(const struct call *call, struct error *error)
{
    json_t *arguments = json_incref(call->arguments);
    return answer_with(call, control_ask(call->api->daemon, call->command, arguments, error),
                       error);
}

static bool relay_picture(const struct call *call, struct error *error)
{
    struct attachment jpeg = {0};
    struct control_request request = {
        .command = call->command, .arguments = json_incref(call->arguments), .received = &jpeg};
    json_t *reply = control_call(call->api->daemon, &request, error);
    json_decref(reply);
    return jpeg.bytes && answer_with_jpeg(call, jpeg);
}

static bool start_training(const struct call *call, struct error *error)
{
    return trainer_start(call->api->trainer, error) && answer_with(call, json_object(), error);
}

static bool cancel_training(const struct call *call, struct error *error)
{
    trainer_cancel(call->api->trainer);
    return answer_with(call, json_object(), error);
}

static bool install_trained(const struct call *call, struct error *error)
{
    return trainer_install(call->api->trainer, field_text(call->arguments, "model"), error) &&
           answer_with(call, json_object(), error);
}

static const struct route routes[] = {
    {"GET", "state", serve_state},
    {"GET", "past", serve_past},
    {"GET", "frame", serve_frame},
    {"GET", "seen", serve_seen},
    {"GET", "map", relay},
    {"GET", "taught", relay},
    {"GET", "stretches", relay},
    {"GET", "picture", relay_picture},
    {"POST", "teach", relay},
    {"POST", "teach-stop", relay},
    {"POST", "rename-room", relay},
    {"POST", "remove-room", relay},
    {"POST", "rename-stretch", relay},
    {"POST", "trim-stretch", relay},
    {"POST", "drop-stretch", relay},
    {"POST", "undo", relay},
    {"POST", "rollback", relay},
    {"POST", "train", start_training},
    {"POST", "train-cancel", cancel_training},
    {"POST", "train-install", install_trained},
};

const struct route *api_route(const char *method, const char *path)
{
    static const char prefix[] = "/api/";
    if (strncmp(path, prefix, strlen(prefix)) != 0)
        return NULL;
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (!strcmp(method, route->method) && !strcmp(path + strlen(prefix), route->name))
            return route;
    return NULL;
}

bool api_call(struct api *api, const struct route *route, json_t *arguments, struct answer *answer,
              struct error *error)
{
    if (!route->serve(&(struct call){api, route->name, arguments, answer}, error))
        return false;
    /* The page should not have to wait for the next status message to see an action's effect. */
    if (route->serve == relay && !strcmp(route->method, "POST")) {
        json_t *status = control_ask(api->daemon, "status", NULL, error);
        if (status)
            history_keep_status(api->history, status);
        json_decref(status);
    }
    return true;
}
