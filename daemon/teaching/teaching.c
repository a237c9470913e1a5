#include "daemon/teaching/parts.h"
#include "daemon/teaching/provenance.h"

#include <stdlib.h>

struct teaching *teaching_new(const struct settings *settings, struct state *state,
                              struct pipeline *pipeline, struct source *source,
                              const struct models *models, struct error *error)
{
    struct teaching *teaching = allocate(1, sizeof *teaching, error);
    if (!teaching)
        return NULL;
    *teaching = (struct teaching){
        .settings = settings, .pipeline = pipeline, .source = source, .models = models};
    if (library_init(&teaching->library, state, error) &&
        (teaching->recorder = recorder_new(settings, pipeline, &teaching->library, error)))
        return teaching;
    teaching_free(teaching);
    return NULL;
}

void teaching_free(struct teaching *teaching)
{
    if (!teaching)
        return;
    recorder_free(teaching->recorder);
    library_release(&teaching->library);
    free(teaching);
}

/* Its checksum, or 0 if there is none. */
static uint64_t running_model(const struct teaching *teaching)
{
    const char *id = engine_id(pipeline_engine(teaching->pipeline));
    return id ? strtoull(id, NULL, 16) : 0;
}

void teaching_note_baseline(struct teaching *teaching)
{
    struct library *library = &teaching->library;
    uint64_t model = running_model(teaching), revision;
    struct error ignored; /* the change that follows reports a disk that fails */
    if (model && !provenance_find(library, model, &revision) &&
        library_refresh(library, &ignored) && library_prepare(library, &ignored))
        provenance_note(library, model, tour_set_revision(&library->taught), &ignored);
}

static bool has_changed_since(struct library *library, uint64_t model)
{
    uint64_t revision;
    return model && provenance_find(library, model, &revision) &&
           library_refresh(library, &(struct error){0}) &&
           revision != tour_set_revision(&library->taught);
}

void teaching_report(struct teaching *teaching)
{
    struct teaching_status status = {.recording = *recorder_recording(teaching->recorder)};
    uint64_t model = running_model(teaching);
    if (recorder_is_running(teaching->recorder)) {
        /* The lists are read again when it ends, not at every commit. */
        teaching->taught_changed |= model && status.recording.frames;
        teaching->is_stale = true;
    } else if (teaching->is_stale || model != teaching->model) {
        teaching->taught_changed = has_changed_since(&teaching->library, model);
        teaching->is_stale = false;
        teaching->model = model;
    }
    status.taught_changed = teaching->taught_changed;
    status_set_teaching(pipeline_status(teaching->pipeline), &status);
}

double teaching_serve(struct teaching *teaching)
{
    double due = recorder_serve(teaching->recorder);
    teaching_report(teaching);
    return due;
}
