#include "daemon/control/commands.h"

#include "daemon/control/request.h"
#include "daemon/json.h"

#include <string.h>
#include <unistd.h>

static void add_status(struct daemon *daemon, json_t *reply)
{
    struct status *status = pipeline_status(daemon->pipeline);
    const struct engine *engine = pipeline_engine(daemon->pipeline);
    json_t *rooms = json_array(), *endpoints = json_array();
    for (int room = 0; engine && room < engine->summary->room_count; room++)
        json_array_append_new(rooms, json_text(engine_room_name(engine, room)));
    const struct listener *publisher = pipeline_listener(daemon->pipeline);
    for (int index = 0; listener_endpoint(publisher, index); index++)
        json_array_append_new(endpoints, json_text(listener_endpoint(publisher, index)));

    json_object_update_new(reply, status_envelope(status));
    status_add_fields(status, reply, false);
    json_put(reply, "version", json_text(ROOMD_VERSION));
    json_put(reply, "pid", json_integer(getpid()));
    json_put(reply, "state_folder", json_text(daemon->state.folder));
    json_put(reply, "model_file", json_text(daemon->models.in_use));
    json_put(reply, "rooms", rooms);
    json_put(reply, "publish", endpoints);
    json_put(reply, "latest", status_latest(status));
}

static bool change_model(struct daemon *daemon, enum request_kind kind, zmq_msg_t *attachment,
                         json_t *reply, struct error *error)
{
    struct models *models = &daemon->models;
    json_put(reply, "previous", json_text(engine_id(pipeline_engine(daemon->pipeline))));
    bool ok = kind == REQUEST_RELOAD     ? models_reload(models, error)
              : kind == REQUEST_ROLLBACK ? models_roll_back(models, error)
                                         : models_install(models, zmq_msg_data(attachment),
                                                          zmq_msg_size(attachment), error);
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

static bool teach(struct daemon *daemon, const struct request *request, json_t *reply,
                  struct error *error)
{
    if (!recorder_teach(daemon->recorder, request->name, request->seconds, error))
        return false;
    json_put(reply, "teaching", lesson_json(recorder_lesson(daemon->recorder)));
    struct source_status source;
    source_status(daemon->source, &source);
    if (*source.advice)
        json_put(reply, "note", json_text(source.advice));
    return true;
}

static bool stop_teaching(struct daemon *daemon, json_t *reply, struct error *error)
{
    struct teaching_status last;
    bool ok = recorder_stop(daemon->recorder, &last, error);
    json_put(reply, "stopped", lesson_json(&last));
    return ok;
}

static bool list_taught(struct daemon *daemon, json_t *reply, struct error *error)
{
    json_t *contents = library_contents(&daemon->library, error);
    if (!contents)
        return false;
    json_object_update_new(reply, contents);
    json_put(reply, "quota_bytes",
             json_integer((json_int_t)daemon->settings->quota_mebibytes << 20));
    json_put(reply, "fps", json_real(daemon->settings->fps));
    return true;
}

static bool edit_taught(struct daemon *daemon, const struct request *request, json_t *reply,
                        struct error *error)
{
    struct library *library = &daemon->library;
    const struct teaching_status *lesson = recorder_lesson(daemon->recorder);
    if (lesson)
        return fail(error, "'%s' is being taught; first run 'roomctl teach --stop'", lesson->room);
    if (request->kind == REQUEST_RENAME_TOUR)
        return library_rename_tour(library, request->name, request->to, error);
    json_int_t frames = 0;
    bool ok = request->kind == REQUEST_REMOVE_TOUR
                  ? library_remove_tour(library, request->name, &frames, error)
                  : library_relabel(library, request->name, *request->to ? request->to : NULL,
                                    &frames, error);
    json_put(reply, "frames", json_integer(frames));
    return ok;
}

static bool carry_out(struct daemon *daemon, const struct request *request, struct call *call,
                      json_t *reply, struct error *error)
{
    if (call->body_count != (request->kind == REQUEST_INSTALL ? 2 : 1))
        return fail(error, "a request is one frame; 'install' has a second, with the model");
    switch (request->kind) {
    case REQUEST_STATUS:
        add_status(daemon, reply);
        return true;
    case REQUEST_SNAPSHOT:
        return snapshots_add(&daemon->snapshots, &call->caller, request->png, error);
    case REQUEST_RELOAD:
    case REQUEST_INSTALL:
    case REQUEST_ROLLBACK:
        return change_model(daemon, request->kind, &call->attachment, reply, error);
    case REQUEST_TEACH:
        return teach(daemon, request, reply, error);
    case REQUEST_TEACH_STOP:
        return stop_teaching(daemon, reply, error);
    case REQUEST_TAUGHT:
        return list_taught(daemon, reply, error);
    case REQUEST_CLEAR_PLACES:
        return pipeline_clear_places(daemon->pipeline, error);
    default:
        return edit_taught(daemon, request, reply, error);
    }
}

void commands_serve(struct daemon *daemon)
{
    void *socket = listener_socket(daemon->control);
    struct call call;
    if (!call_receive(&call, socket))
        return;
    struct request request;
    struct error error;
    json_t *reply = json_object();
    if (!request_parse(&request, zmq_msg_data(&call.text), zmq_msg_size(&call.text), &error) ||
        !carry_out(daemon, &request, &call, reply, &error))
        caller_refuse(&call.caller, socket, &error);
    else if (request.kind != REQUEST_SNAPSHOT)
        caller_answer(&call.caller, socket, json_incref(reply), NULL);
    json_decref(reply);
    call_close(&call);
}
