#include "clients/console/trainer.h"

#include "clients/console/training_run.h"
#include "core/base/clock.h"
#include "wire/control.h"
#include "wire/fields.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE_BYTES = 4096 };

struct trainer {
    const struct address *daemon;
    pthread_t listener;
    bool has_listener;

    pthread_mutex_t lock;
    bool busy, cancelled; /* busy while training or installing */
    struct training_run run;
    struct attachment model; /* trained, and not yet installed */
    json_t *report;
};

struct trainer *trainer_new(const struct address *daemon, struct error *error)
{
    struct trainer *trainer = allocate(1, sizeof *trainer, error);
    if (trainer)
        *trainer = (struct trainer){.daemon = daemon,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .report = json_pack("{ss}", "state", "idle")};
    return trainer;
}

static void note(struct trainer *trainer, const char *name, const char *text)
{
    json_object_set_new(trainer->report, name, json_string(text));
}

static void drop_model(struct trainer *trainer)
{
    free(trainer->model.bytes);
    trainer->model = (struct attachment){0};
}

/* Lets go of the lock while it waits for the daemon: `busy` keeps the model in place. */
static bool install_locked(struct trainer *trainer, struct error *error)
{
    struct control_request request = {.command = "install", .sent = trainer->model};
    trainer->busy = true;
    pthread_mutex_unlock(&trainer->lock);
    json_t *reply = control_call(trainer->daemon, &request, error);
    pthread_mutex_lock(&trainer->lock);
    trainer->busy = false;
    if (!reply)
        return false;
    json_decref(reply);
    drop_model(trainer);
    note(trainer, "state", "installed");
    json_object_set_new(trainer->report, "installed_at", json_real(clock_seconds(CLOCK_MONOTONIC)));
    json_object_del(trainer->report, "error");
    return true;
}

static void note_line(struct trainer *trainer, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    json_t *progress = json_loads(line, 0, NULL);
    if (!progress && strncmp(line, "roomctl", strlen("roomctl")) != 0)
        return;
    pthread_mutex_lock(&trainer->lock);
    json_object_set_new(trainer->report, progress ? "progress" : "error",
                        progress ? progress : json_string(line));
    pthread_mutex_unlock(&trainer->lock);
}

/* Reaping under the lock means that trainer_cancel() never signals a reused process id. */
static void finish_locked(struct trainer *trainer)
{
    struct error error;
    json_t *result = training_run_finish(&trainer->run, &trainer->model, &error);
    if (!result) {
        note(trainer, "state", trainer->cancelled ? "cancelled" : "failed");
        if (!trainer->cancelled && !json_object_get(trainer->report, "error"))
            note(trainer, "error", error.message);
        return;
    }
    json_object_set_new(trainer->report, "result", result);
    bool wanted = !trainer->cancelled && !*field_text(result, "poor");
    if (wanted && install_locked(trainer, &error))
        return;
    note(trainer, "state", "held");
    if (wanted)
        note(trainer, "error", error.message);
}

static void *listen_to_child(void *context)
{
    struct trainer *trainer = context;
    for (char line[MAX_LINE_BYTES]; fgets(line, sizeof line, trainer->run.progress);)
        note_line(trainer, line);
    pthread_mutex_lock(&trainer->lock);
    finish_locked(trainer);
    trainer->busy = false;
    pthread_mutex_unlock(&trainer->lock);
    return NULL;
}

static bool start_locked(struct trainer *trainer, struct error *error)
{
    if (trainer->busy)
        return fail(error, "training is already under way");
    if (trainer->has_listener)
        pthread_join(trainer->listener, NULL);
    trainer->has_listener = false;
    if (!training_run_start(&trainer->run, trainer->daemon, error))
        return false;
    drop_model(trainer);
    json_object_clear(trainer->report);
    note(trainer, "state", "running");
    int cause = pthread_create(&trainer->listener, NULL, listen_to_child, trainer);
    trainer->busy = trainer->has_listener = !cause;
    trainer->cancelled = cause;
    if (cause) {
        kill(trainer->run.child, SIGTERM);
        finish_locked(trainer);
    }
    return !cause || fail(error, "cannot start a thread: %s", strerror(cause));
}

bool trainer_start(struct trainer *trainer, struct error *error)
{
    pthread_mutex_lock(&trainer->lock);
    bool started = start_locked(trainer, error);
    pthread_mutex_unlock(&trainer->lock);
    return started;
}

void trainer_cancel(struct trainer *trainer)
{
    pthread_mutex_lock(&trainer->lock);
    if (trainer->run.child)
        trainer->cancelled = !kill(trainer->run.child, SIGTERM);
    pthread_mutex_unlock(&trainer->lock);
}

bool trainer_install(struct trainer *trainer, const char *id, struct error *error)
{
    pthread_mutex_lock(&trainer->lock);
    bool is_held = !trainer->busy && trainer->model.bytes &&
                   !strcmp(id, field_text(json_object_get(trainer->report, "result"), "model"));
    bool ok = is_held ? install_locked(trainer, error)
                      : fail(error, "that model is no longer waiting to be installed");
    pthread_mutex_unlock(&trainer->lock);
    return ok;
}

json_t *trainer_report(struct trainer *trainer)
{
    pthread_mutex_lock(&trainer->lock);
    json_t *report = json_deep_copy(trainer->report);
    pthread_mutex_unlock(&trainer->lock);
    return report;
}

void trainer_free(struct trainer *trainer)
{
    if (!trainer)
        return;
    trainer_cancel(trainer);
    if (trainer->has_listener)
        pthread_join(trainer->listener, NULL);
    pthread_mutex_destroy(&trainer->lock);
    drop_model(trainer);
    json_decref(trainer->report);
    free(trainer);
}
