#include "daemon/pipeline/models.h"

#include "core/base/file.h"
#include "wire/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define HOW_TO_TEACH "record each room with 'roomctl teach ROOM', then run 'roomctl train'"

static bool same_file(const char *a, const char *b)
{
    char real_a[PATH_MAX], real_b[PATH_MAX];
    return !strcmp(a, b) || (realpath(a, real_a) && realpath(b, real_b) && !strcmp(real_a, real_b));
}

bool models_init(struct models *models, struct state *state, const struct settings *settings,
                 struct error *error)
{
    const char *named = settings->model;
    *models = (struct models){.state = state, .settings = settings};
    if (!path_join(models->installed, state->folder, STATE_MODEL, error) ||
        !path_join(models->previous, state->folder, STATE_PREVIOUS_MODEL, error) ||
        !path_join(models->next, state->folder, STATE_NEXT_MODEL, error))
        return false;
    models->named = *named && !same_file(named, models->installed) ? named : NULL;
    models->in_use = models->named ? models->named : models->installed;
    return true;
}

bool models_expect_one(const struct models *models)
{
    return models->in_use != models->installed || !access(models->in_use, F_OK) || errno != ENOENT;
}

static bool file_holds(const char *path, const struct engine *engine)
{
    size_t size, file_size;
    const uint8_t *bytes = model_bytes(engine->model, &size);
    uint8_t *file = file_read(path, size, &file_size, &(struct error){0});
    bool same = file && file_size == size && !memcmp(file, bytes, size);
    free(file);
    return same;
}

static void note_previous(const struct models *models)
{
    status_set_previous_model(pipeline_status(models->pipeline), !access(models->previous, F_OK));
}

/* A rollback returns to what ran, even if that came from elsewhere or its file was written over. */
static void keep_running_model(struct models *models)
{
    const struct engine *running = pipeline_engine(models->pipeline);
    if (!running || file_holds(models->installed, running) || file_holds(models->previous, running))
        return;
    struct error error;
    size_t size;
    const uint8_t *bytes = model_bytes(running->model, &size);
    if (!state_claim(models->state, &error) ||
        !file_replace(models->previous, bytes, size, STATE_FILE_MODE, &error))
        log_format(LOG_WARNING, "cannot keep the previous model: %s", error.message);
}

/* No fault if the model's pictures had been cropped beforehand. */
static void note_other_camera(const struct settings *settings, const struct camera_setup *trained)
{
    struct camera_setup used = *trained;
    char crop[CROP_TEXT_BYTES], used_crop[CROP_TEXT_BYTES];
    camera_setup_change(&used, settings->mount, settings->crop, &(struct error){0});
    crop_format(&trained->crop, crop);
    if (used.mount != trained->mount || strcmp(crop_format(&used.crop, used_crop), crop) != 0)
        log_format(LOG_NOTICE, "the model was trained with mount %s and crop %s; using %s and %s",
                   mount_name(trained->mount), crop, mount_name(used.mount), used_crop);
}

/* Takes the engine. The very same model changes nothing, and so keeps its memory of the past. */
static void run_engine(struct models *models, struct engine *engine)
{
    note_previous(models);
    const char *running = engine_id(pipeline_engine(models->pipeline));
    if (running && !strcmp(running, engine_id(engine))) {
        engine_release(&engine);
        return;
    }
    log_format(LOG_INFO, "model %s: %d rooms, from %s", engine_id(engine),
               engine->summary->room_count, models->in_use);
    note_other_camera(models->settings, &engine->summary->recipe.camera);
    status_set_problem(pipeline_status(models->pipeline), PROBLEM_MODEL, NULL);
    pipeline_set_engine(models->pipeline, engine);
}

static bool load(struct models *models, struct error *error)
{
    note_previous(models);
    if (!models_expect_one(models))
        return fail(error, "no model: " HOW_TO_TEACH);
    struct engine *engine = engine_new(model_load(models->in_use, error), error);
    if (engine)
        run_engine(models, engine);
    return engine != NULL;
}

bool models_load_first(struct models *models, struct error *error)
{
    if (models->named && !access(models->installed, F_OK))
        log_format(LOG_NOTICE, "not using the taught model %s, since another is named",
                   models->installed);
    bool loaded = load(models, error);
    if (loaded || models->named)
        return loaded;
    bool is_bad = models_expect_one(models);
    if (is_bad)
        fail(error, "no model: %s; run 'roomctl rollback' or 'roomctl train'", error->message);
    log_line(is_bad ? LOG_ERR : LOG_NOTICE, error->message);
    status_set_problem(pipeline_status(models->pipeline), PROBLEM_MODEL, error->message);
    return true;
}

bool models_reload(struct models *models, struct error *error)
{
    sd_notify(0, "RELOADING=1");
    if (models->in_use == models->installed)
        keep_running_model(models);
    bool ok = load(models, error);
    const char *running = engine_id(pipeline_engine(models->pipeline));
    if (!ok && running)
        fail(error, "%s; model %s runs on", error->message, running);
    if (!ok)
        log_format(LOG_ERR, "cannot reload: %s", error->message);
    sd_notify(0, "READY=1");
    return ok;
}

/* `engine` is of the model in the `next` file. It is taken. */
static bool promote(struct models *models, struct engine *engine, struct error *error)
{
    if (!state_advance_model(models->state, error)) {
        engine_release(&engine);
        return false;
    }
    keep_running_model(models);
    models->in_use = models->installed;
    run_engine(models, engine);
    return true;
}

bool models_install(struct models *models, const uint8_t *bytes, size_t size, struct error *error)
{
    struct engine *engine = engine_new(model_parse(bytes, size, error), error);
    if (!engine)
        return fail(error, "the model is refused: %s", error->message);
    /* Training again on the same frames must not push the one real alternative out. */
    if (models->in_use == models->installed && file_holds(models->installed, engine)) {
        keep_running_model(models);
        run_engine(models, engine);
        return true;
    }
    if (state_claim(models->state, error) &&
        file_replace(models->next, bytes, size, STATE_FILE_MODE, error))
        return promote(models, engine, error);
    engine_release(&engine);
    return false;
}

bool models_roll_back(struct models *models, struct error *error)
{
    if (access(models->previous, F_OK))
        return fail(error, "there is no previous model to go back to");
    if (!state_claim(models->state, error))
        return false;
    struct engine *engine = engine_new(model_load(models->previous, error), error);
    if (engine && rename(models->previous, models->next)) {
        fail_at(models->previous, error);
        engine_release(&engine);
    }
    return engine && promote(models, engine, error);
}
