#include "daemon/control/daemon.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "daemon/control/commands.h"
#include "daemon/control/signals.h"
#include "wire/log.h"

#include <math.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <systemd/sd-daemon.h>

enum { RUNTIME_FOLDER_MODE = 0750, REQUEST_QUEUE = 2, REPLY_QUEUE = 64 };
/* The seconds that subscribers get to take their last messages. */
static const double LINGER_ON_STOP = 0.2, LINGER_ON_END = 3;
static const double SNAPSHOT_PATIENCE = 3;

static const char *given(const char *text)
{
    return *text ? text : NULL;
}

static struct source_settings source_settings_of(const struct settings *settings, struct gate *gate)
{
    return (struct source_settings){
        .name = settings->source,
        .fps = settings->fps,
        .fast = settings->fast,
        .rotation = settings->rotation,
        .mode = given(settings->mode),
        .mount = given(settings->mount),
        .crop = given(settings->crop),
        .frozen_after = settings->frozen_after,
        .gate = gate,
        .log = log_line,
    };
}

static bool open_control(struct daemon *daemon, struct error *error)
{
    struct listener_settings limits = {.type = ZMQ_ROUTER,
                                       .max_message_bytes = MAX_ATTACHMENT_BYTES,
                                       .send_queue = REPLY_QUEUE,
                                       .receive_queue = REQUEST_QUEUE};
    listener_free(daemon->control);
    daemon->control = endpoint_list_listen(&daemon->settings->control, daemon->gate, limits, error);
    return daemon->control != NULL;
}

static bool open_source(struct daemon *daemon, struct error *error)
{
    struct source_settings source = source_settings_of(daemon->settings, daemon->gate);
    daemon->source = source_open(&source, error);
    return daemon->source != NULL;
}

/* Control comes first: requests then wait while a long tour opens, and of two daemons that start
 * together, the one that has it gets both default endpoints. */
static bool open_sockets_and_source(struct daemon *daemon, struct error *error)
{
    struct settings *settings = daemon->settings;
    if (*settings->runtime && !folder_make(settings->runtime, RUNTIME_FOLDER_MODE, error))
        return false;
    daemon->gate = gate_new(given(settings->key), given(settings->clients), error);
    if (!daemon->gate)
        return false;
    if (!settings_may_step_aside(settings))
        return open_control(daemon, error) && open_source(daemon, error);

    struct error refusal;
    bool crowded = !open_control(daemon, &refusal) ||
                   (settings->publish.is_default && !endpoint_probe(settings->publish.items));
    if (!open_source(daemon, error))
        return false;
    if (crowded && !source_is_live(daemon->source))
        return settings_step_aside(settings, error) &&
               ((daemon->control && !settings->control.is_default) || open_control(daemon, error));
    return daemon->control || fail(error, "%s", refusal.message);
}

/* Standard input may be a camera or a recording. In a place memory of its own, a camera's places
 * are kept, and a recording's stay out of the robot's. */
static bool choose_places(struct daemon *daemon, struct error *error)
{
    const struct settings *settings = daemon->settings;
    if (settings->state_is_named || !settings->hints || !source_may_be_recording(daemon->source))
        return path_join(daemon->places_path, settings->state, STATE_PLACES, error);
    char folder[PATH_MAX];
    if (!path_join(folder, settings->state, STATE_STDIN, error) ||
        !folder_make(folder, STATE_FOLDER_MODE, error))
        return false;
    struct error notice;
    fail(&notice, "standard input keeps its places in %s; give '--state %s' to use the robot's",
         folder, settings->state);
    log_line(LOG_NOTICE, notice.message);
    return path_join(daemon->places_path, folder, STATE_PLACES, error);
}

/* Labels need no state, so a folder that cannot be had is only a problem to report; unless it was
 * named and is another daemon's. A replay claims it only when it is asked to teach or install. */
static bool open_pipeline(struct daemon *daemon, struct error *error)
{
    const struct settings *settings = daemon->settings;
    struct error problem;
    bool wanted = settings->state_is_named || source_is_live(daemon->source);
    bool claimed =
        wanted && state_claim(&daemon->state, &problem) && choose_places(daemon, &problem);
    if (settings->state_is_named && daemon->state.is_anothers)
        return fail(error, "%s", problem.message);
    bool lossless = settings->fast && !source_is_live(daemon->source);
    daemon->input = input_new(settings, daemon->gate, lossless, error);
    if (!daemon->input)
        return false;
    struct pipeline_options options = {settings,        daemon->gate,
                                       daemon->source,  daemon->input,
                                       lossless,        claimed ? daemon->places_path : NULL,
                                       daemon->doorbell};
    daemon->pipeline = pipeline_new(&options, error);
    if (daemon->pipeline && wanted && !claimed) {
        fail(&problem, "places are forgotten when roomd stops: %s", problem.message);
        log_line(LOG_WARNING, problem.message);
        status_set_problem(pipeline_status(daemon->pipeline), PROBLEM_STATE, problem.message);
    }
    return daemon->pipeline != NULL;
}

static bool open_parts(struct daemon *daemon, struct error *error)
{
    const struct settings *settings = daemon->settings;
    daemon->doorbell = signals_catch(error);
    if (daemon->doorbell < 0 || !models_init(&daemon->models, &daemon->state, settings, error) ||
        !open_sockets_and_source(daemon, error) || !open_pipeline(daemon, error))
        return false;
    daemon->models.pipeline = daemon->snapshots.pipeline = daemon->pipeline;
    daemon->snapshots.source = daemon->source;
    daemon->snapshots.socket = listener_socket(daemon->control);
    daemon->snapshots.patience = MAX(SNAPSHOT_PATIENCE, 2 / settings->fps);
    daemon->teaching = teaching_new(settings, &daemon->state, daemon->pipeline, daemon->source,
                                    &daemon->models, error);
    return daemon->teaching && models_load_first(&daemon->models, error) &&
           pipeline_open(daemon->pipeline, error);
}

static void wait_for_work(struct daemon *daemon, double seconds)
{
    zmq_pollitem_t items[] = {
        {.socket = listener_socket(daemon->control), .events = ZMQ_POLLIN},
        {.fd = daemon->doorbell, .events = ZMQ_POLLIN},
        {.fd = pipeline_tap_doorbell(daemon->pipeline, TAP_SNAPSHOT), .events = ZMQ_POLLIN},
        {.fd = pipeline_tap_doorbell(daemon->pipeline, TAP_TEACHING), .events = ZMQ_POLLIN},
    };
    zmq_poll(items, COUNT_OF(items), (long)ceil(1000 * seconds));
    eventfd_read(daemon->doorbell, &(eventfd_t){0});
}

static bool serve(struct daemon *daemon, struct error *error)
{
    log_format(LOG_INFO, "publishing at %s, taking requests at %s",
               listener_endpoint(pipeline_listener(daemon->pipeline), 0),
               listener_endpoint(daemon->control, 0));
    sd_notify(0, "READY=1");
    while (!signals_want_stop() && pipeline_state(daemon->pipeline) != PIPELINE_OVER) {
        if (pipeline_state(daemon->pipeline) == PIPELINE_READY &&
            !pipeline_start(daemon->pipeline, error))
            return false;
        if (signals_take_reload())
            models_reload(&daemon->models, error); /* which logs a failure */
        double input_due = input_serve(daemon->input);
        commands_serve(daemon);
        double teaching_due = teaching_serve(daemon->teaching);
        double snapshot_due = snapshots_serve(&daemon->snapshots);
        wait_for_work(daemon, MIN(input_due, MIN(teaching_due, snapshot_due)));
    }
    sd_notify(0, "STOPPING=1");
    return true;
}

/* Keeps an earlier error. */
static bool close_parts(struct daemon *daemon, bool ok, struct error *error)
{
    struct error later;
    teaching_free(daemon->teaching);
    snapshots_dismiss(&daemon->snapshots);
    if (daemon->control) {
        int linger = (int)(1000 * LINGER_ON_STOP);
        zmq_setsockopt(listener_socket(daemon->control), ZMQ_LINGER, &linger, sizeof linger);
    }
    if (daemon->pipeline)
        ok = pipeline_stop(daemon->pipeline, signals_want_stop() ? LINGER_ON_STOP : LINGER_ON_END,
                           ok ? error : &later) &&
             ok;
    pipeline_free(daemon->pipeline);
    source_free(daemon->source);
    input_free(daemon->input);
    state_release(&daemon->state);
    listener_free(daemon->control);
    gate_free(daemon->gate);
    return ok;
}

bool daemon_run(struct settings *settings, struct error *error)
{
    struct daemon daemon = {.settings = settings, .state = state_in(settings->state)};
    json_object_seed(0); /* before there are threads */
    bool ok = close_parts(&daemon, open_parts(&daemon, error) && serve(&daemon, error), error);
    if (ok)
        log_line(LOG_INFO, signals_want_stop() ? "stopped" : "the source ended");
    return ok;
}

static bool check_endpoints(const struct gate *gate, const struct endpoint_list *list,
                            struct error *error)
{
    for (int index = 0; index < list->count; index++)
        if (!gate_check(gate, list->items[index].text, error))
            return false;
    return true;
}

static void print_endpoints(const char *key, const struct endpoint_list *list)
{
    for (int index = 0; index < list->count; index++)
        printf("%-9s%s\n", index ? "" : key, list->items[index].text);
}

static void print_settings(const struct settings *settings, const struct models *models,
                           const struct engine *engine)
{
    printf("robot    %s\n", settings->robot);
    printf("source   %s at %g fps, turned by %d degrees%s%s\n", settings->source, settings->fps,
           settings->rotation, *settings->mode ? ", as " : "", settings->mode);
    if (*settings->mount)
        printf("mount    %s\n", settings->mount);
    if (*settings->crop)
        printf("crop     %s\n", settings->crop);
    if (engine)
        printf("model    %s: %s, %d rooms\n", models->in_use, engine_id(engine),
               engine->summary->room_count);
    else
        printf("model    none yet\n");
    printf("state    %s\n", settings->state);
    print_endpoints("publish", &settings->publish);
    print_endpoints("control", &settings->control);
    print_endpoints("input", &settings->input);
    if (*settings->key)
        printf("keys     %s, for the clients in %s\n", settings->key, settings->clients);
    const struct places_settings *places = &settings->places;
    if (settings->hints)
        printf("hints    from score %g, after %g s; at most %d keyframes and %d MiB\n",
               places->min_score, places->recent_seconds, places->max_keyframes,
               places->max_mebibytes);
    else
        printf("hints    off\n");
    printf("teaching %d pixels high; at most %d MiB\n", settings->picture_height,
           settings->quota_mebibytes);
}

bool daemon_check(const struct settings *settings, struct error *error)
{
    struct state state = state_in(settings->state);
    struct models models;
    struct engine *engine = NULL;
    struct gate *gate = gate_new(given(settings->key), given(settings->clients), error);
    struct source_settings source = source_settings_of(settings, gate);
    bool ok = gate && check_endpoints(gate, &settings->publish, error) &&
              check_endpoints(gate, &settings->control, error) &&
              check_endpoints(gate, &settings->input, error) && source_check(&source, error) &&
              models_init(&models, &state, settings, error);
    if (ok && models_expect_one(&models)) {
        engine = engine_new(model_load(models.in_use, error), error);
        ok = engine != NULL;
    }
    if (ok)
        print_settings(settings, &models, engine);
    engine_release(&engine);
    gate_free(gate);
    return ok;
}
