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

static bool serve_state(const struct call *call, struct error *error)
{
    json_t *state = history_report(call->api->history);
    json_object_set_new(state, "training", trainer_report(call->api->trainer));
    return answer_with(call, state, error);
}

static bool serve_frame(const struct call *call, struct error *error)
{
    struct attachment picture = {0};
    struct control_request request = {
        .command = "snapshot", .received = &picture, .timeout = SNAPSHOT_TIMEOUT};
    json_t *reply = control_call(call->api->daemon, &request, error);
    if (!reply)
        return false;
    history_keep(call->api->history, "snapshot", reply);
    json_decref(reply);
    *call->answer = (struct answer){"image/jpeg", picture.bytes, picture.size};
    return true;
}

/* Passes the request to the daemon, as the control command of the same name. */
static bool relay(const struct call *call, struct error *error)
{
    json_t *arguments = json_incref(call->arguments);
    return answer_with(call, control_ask(call->api->daemon, call->command, arguments, error),
                       error);
}

/* The page should not have to wait for the next status message to see the effect. */
static bool relay_and_refresh(const struct call *call, struct error *error)
{
    if (!relay(call, error))
        return false;
    json_t *status = control_ask(call->api->daemon, "status", NULL, error);
    if (status)
        history_keep(call->api->history, "status", status);
    json_decref(status);
    return true;
}

static bool start_training(const struct call *call, struct error *error)
{
    bool force = json_is_true(json_object_get(call->arguments, "force"));
    return trainer_start(call->api->trainer, force, error) &&
           answer_with(call, json_object(), error);
}

static bool cancel_training(const struct call *call, struct error *error)
{
    trainer_cancel(call->api->trainer);
    return answer_with(call, json_object(), error);
}

static const struct route routes[] = {
    {"GET", "state", serve_state},
    {"GET", "frame", serve_frame},
    {"GET", "taught", relay},
    {"POST", "teach", relay_and_refresh},
    {"POST", "teach-stop", relay_and_refresh},
    {"POST", "rename-room", relay_and_refresh},
    {"POST", "remove-room", relay_and_refresh},
    {"POST", "train", start_training},
    {"POST", "train-cancel", cancel_training},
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
    return route->serve(&(struct call){api, route->name, arguments, answer}, error);
}
