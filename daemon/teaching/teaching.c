#include "daemon/teaching/teaching.h"

#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "daemon/json.h"
#include "daemon/teaching/recorder.h"

#include <stdlib.h>
#include <string.h>

struct teaching {
    const struct settings *settings;
    struct source *source;
    struct library library;
    struct recorder *recorder;
};

struct teaching *teaching_new(const struct settings *settings, struct state *state,
                              struct pipeline *pipeline, struct source *source,
                              const struct models *models, struct error *error)
{
    (void)models;
    struct teaching *teaching = allocate(1, sizeof *teaching, error);
    if (!teaching)
        return NULL;
    *teaching = (struct teaching){.settings = settings, .source = source};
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

double teaching_serve(struct teaching *teaching)
{
    return recorder_serve(teaching->recorder);
}

struct arguments {
    char name[MAX_ROOM_NAME_BYTES + 1], to[MAX_ROOM_NAME_BYTES + 1];
    double seconds;
};

static bool teach(struct teaching *teaching, const struct arguments *arguments, json_t *reply,
                  struct error *error)
{
    if (!recorder_teach(teaching->recorder, arguments->name, arguments->seconds, error))
        return false;
    json_put(reply, "teaching", lesson_json(recorder_lesson(teaching->recorder)));
    struct source_status source;
    source_status(teaching->source, &source);
    if (*source.advice)
        json_put(reply, "note", json_text(source.advice));
    return true;
}

static bool list_taught(struct teaching *teaching, json_t *reply, struct error *error)
{
    json_t *contents = library_contents(&teaching->library, error);
    if (!contents)
        return false;
    json_object_update_new(reply, contents);
    json_put(reply, "quota_bytes",
             json_integer((json_int_t)teaching->settings->quota_mebibytes << 20));
    json_put(reply, "fps", json_real(teaching->settings->fps));
    return true;
}

enum { TEACH, TEACH_STOP, TAUGHT, RENAME_ROOM, REMOVE_ROOM, RENAME_TOUR, REMOVE_TOUR, FORMS };

static const struct form {
    const char *command, *name, *to, *optional;
} forms[FORMS] = {
    [TEACH] = {"teach", "room", .optional = "seconds"},
    [TEACH_STOP] = {.command = "teach-stop"},
    [TAUGHT] = {.command = "taught"},
    [RENAME_ROOM] = {"rename-room", "room", .to = "to"},
    [REMOVE_ROOM] = {"remove-room", .name = "room"},
    [RENAME_TOUR] = {"rename-tour", "tour", .to = "to"},
    [REMOVE_TOUR] = {"remove-tour", .name = "tour"},
};

static int kind_of(const char *command)
{
    int kind = 0;
    while (kind < FORMS && strcmp(forms[kind].command, command) != 0)
        kind++;
    return kind;
}

bool teaching_handles(const char *command)
{
    return kind_of(command) < FORMS;
}

static bool read_name(const json_t *request, const char *key, char *name, struct error *error)
{
    if (!key)
        return true;
    const char *text = json_string_value(json_object_get(request, key));
    return text ? room_name_clean(text, name, error)
                : fail(error, "the request needs \"%s\", as text", key);
}

static bool read_arguments(json_t *request, const struct form *form, struct arguments *arguments,
                           struct error *error)
{
    const char *const allowed[] = {"v", "command", form->name, form->to, form->optional}, *key;
    const json_t *value, *seconds = json_object_get(request, "seconds");
    json_object_foreach (request, key, value) {
        bool known = false;
        for (size_t index = 0; index < COUNT_OF(allowed); index++)
            known = known || (allowed[index] && !strcmp(key, allowed[index]));
        if (!known)
            return fail(error, "'%s' takes no \"%.100s\"", form->command, key);
    }
    arguments->seconds = seconds ? json_number_value(seconds) : USUAL_TEACHING_SECONDS;
    if (arguments->seconds < MIN_TEACHING_SECONDS || arguments->seconds > MAX_TEACHING_SECONDS)
        return fail(error, "\"seconds\" is a number from %g to %g", MIN_TEACHING_SECONDS,
                    MAX_TEACHING_SECONDS);
    return read_name(request, form->name, arguments->name, error) &&
           read_name(request, form->to, arguments->to, error);
}

bool teaching_answer(struct teaching *teaching, json_t *request, json_t *reply,
                     struct attachment *picture, struct error *error)
{
    (void)picture;
    int kind = kind_of(field_text(request, "command"));
    struct arguments given = {0};
    if (!read_arguments(request, &forms[kind], &given, error))
        return false;
    if (kind == TEACH)
        return teach(teaching, &given, reply, error);
    if (kind == TAUGHT)
        return list_taught(teaching, reply, error);
    if (kind == TEACH_STOP) {
        struct teaching_status last;
        bool ok = recorder_stop(teaching->recorder, &last, error);
        json_put(reply, "stopped", lesson_json(&last));
        return ok;
    }
    struct library *library = &teaching->library;
    const struct teaching_status *lesson = recorder_lesson(teaching->recorder);
    if (lesson)
        return fail(error, "'%s' is being taught; first run 'roomctl teach --stop'", lesson->room);
    if (kind == RENAME_TOUR)
        return library_rename_tour(library, given.name, given.to, error);
    json_int_t frames = 0;
    bool ok = kind == REMOVE_TOUR ? library_remove_tour(library, given.name, &frames, error)
                                  : library_relabel(library, given.name,
                                                    *given.to ? given.to : NULL, &frames, error);
    json_put(reply, "frames", json_integer(frames));
    return ok;
}
