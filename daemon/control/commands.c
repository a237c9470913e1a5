#include "daemon/control/commands.h"

#include "core/base/numbers.h"
#include "daemon/control/route.h"
#include "daemon/sockets/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct exchange {
    struct call call;
    json_t *request, *reply;
    struct attachment picture;
    bool is_deferred; /* someone else will reply */
};

static bool give_status(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    (void)error;
    struct status *status = pipeline_status(daemon->pipeline);
    json_t *reply = exchange->reply;
    json_object_update_new(reply, status_envelope(status));
    status_add_fields(status, reply, false);
    json_put(reply, "version", json_text(ROOMD_VERSION));
    json_put(reply, "pid", json_integer(getpid()));
    json_put(reply, "state_folder", json_text(daemon->state.folder));
    json_put(reply, "model_file", json_text(daemon->models.in_use));
    struct source_status source;
    source_status(daemon->source, &source);
    json_put(reply, "mount", json_text(mount_name(source.camera.mount)));
    json_put(reply, "crop",
             json_text(crop_format(&source.camera.crop, (char[CROP_TEXT_BYTES]){0})));
    json_put(reply, "rooms", engine_rooms_json(pipeline_engine(daemon->pipeline)));
    json_put(reply, "publish", json_endpoints(pipeline_listener(daemon->pipeline)));
    json_put(reply, "latest", status_latest(status));
    return true;
}

static bool locate(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    (void)error;
    status_add_whereabouts(pipeline_status(daemon->pipeline), exchange->reply);
    return true;
}

static bool give_map(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    (void)error;
    route_add_fields(pipeline_engine(daemon->pipeline), exchange->reply);
    return true;
}

static bool take_snapshot(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    const char *format = field_text(exchange->request, "format");
    bool png = !strcmp(format, "png");
    if (json_object_get(exchange->request, "format") && !png && strcmp(format, "jpeg") != 0)
        return fail(error, "\"format\" is \"jpeg\" or \"png\"");
    exchange->is_deferred = true;
    return snapshots_add(&daemon->snapshots, &exchange->call.caller, png, error);
}

static bool change_model(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    struct models *models = &daemon->models;
    const char *command = field_text(exchange->request, "command");
    zmq_msg_t *file = &exchange->call.attachment;
    json_t *reply = exchange->reply;
    json_put(reply, "previous", json_text(engine_id(pipeline_engine(daemon->pipeline))));
    bool ok = !strcmp(command, "reload") ? models_reload(models, error)
              : !strcmp(command, "rollback")
                  ? models_roll_back(models, error)
                  : models_install(models, zmq_msg_data(file), zmq_msg_size(file), error);
    json_put(reply, "model", json_text(engine_id(pipeline_engine(daemon->pipeline))));
    json_put(reply, "changed",
             json_boolean(
                 !json_equal(json_object_get(reply, "model"), json_object_get(reply, "previous"))));
    if (models->named && models->in_use != models->named) {
        struct error note;
        fail(&note,
             "roomd was told to use %s, and will load that again when it restarts. To keep this "
             "model, start it without --model and without 'model' in its configuration.",
             models->named);
        json_put(reply, "note", json_text(note.message));
    }
    return ok;
}

static bool clear_places(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    (void)exchange;
    return pipeline_clear_places(daemon->pipeline, error);
}

static const struct command {
    const char *name;
    bool (*carry_out)(struct daemon *daemon, struct exchange *exchange, struct error *error);
    const char *argument; /* its only one, or NULL */
} commands[] = {
    {"status", give_status, NULL},    {"locate", locate, NULL},
    {"map", give_map, NULL},          {"snapshot", take_snapshot, "format"},
    {"reload", change_model, NULL},   {"install", change_model, NULL},
    {"rollback", change_model, NULL}, {"clear-places", clear_places, NULL},
};

static bool check_keys(json_t *request, const struct command *command, struct error *error)
{
    const char *key;
    const json_t *value;
    json_object_foreach (request, key, value)
        if (strcmp(key, "v") != 0 && strcmp(key, "command") != 0 &&
            !(command->argument && !strcmp(key, command->argument)))
            return fail(error, "'%s' takes no \"%.100s\"", command->name, key);
    return true;
}

static bool dispatch(struct daemon *daemon, struct exchange *exchange, struct error *error)
{
    zmq_msg_t *text = &exchange->call.text;
    if (zmq_msg_size(text) > MAX_REQUEST_BYTES)
        return fail(error, "a request may have at most %d KiB", MAX_REQUEST_BYTES >> 10);
    exchange->request = protocol_parse(zmq_msg_data(text), zmq_msg_size(text), error);
    if (!exchange->request)
        return false;
    const char *name = field_text(exchange->request, "command");
    if (!*name)
        return fail(error, "a request needs \"command\", as text");
    if (exchange->call.body_count != (strcmp(name, "install") ? 1 : 2))
        return fail(error, "a request is one frame; 'install' has a second, with the model");
    if (teaching_handles(name))
        return teaching_answer(daemon->teaching, exchange->request, exchange->reply,
                               &exchange->picture, error);
    for (const struct command *command = commands; command < commands + COUNT_OF(commands);
         command++)
        if (!strcmp(command->name, name))
            return check_keys(exchange->request, command, error) &&
                   command->carry_out(daemon, exchange, error);
    return fail(error, "unknown command '%.100s'", name);
}

void commands_serve(struct daemon *daemon)
{
    void *socket = listener_socket(daemon->control);
    struct exchange exchange = {0};
    if (!call_receive(&exchange.call, socket))
        return;
    struct error error;
    exchange.reply = json_object();
    if (!dispatch(daemon, &exchange, &error))
        caller_refuse(&exchange.call.caller, socket, &error);
    else if (!exchange.is_deferred)
        caller_answer(&exchange.call.caller, socket, json_incref(exchange.reply),
                      exchange.picture.bytes ? &exchange.picture : NULL);
    free(exchange.picture.bytes);
    json_decref(exchange.request);
    json_decref(exchange.reply);
    call_close(&exchange.call);
}
