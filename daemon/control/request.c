#include "daemon/control/request.h"

#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "daemon/json.h"
#include "wire/control.h"

#include <string.h>

static const struct form {
    const char *command;
    const char *name, *to, *optional; /* the keys of its arguments, or NULL */
} forms[REQUEST_KIND_COUNT] = {
    [REQUEST_STATUS] = {.command = "status"},
    [REQUEST_SNAPSHOT] = {"snapshot", .optional = "format"},
    [REQUEST_RELOAD] = {.command = "reload"},
    [REQUEST_INSTALL] = {.command = "install"},
    [REQUEST_ROLLBACK] = {.command = "rollback"},
    [REQUEST_TEACH] = {"teach", .name = "room", .optional = "seconds"},
    [REQUEST_TEACH_STOP] = {.command = "teach-stop"},
    [REQUEST_TAUGHT] = {.command = "taught"},
    [REQUEST_RENAME_ROOM] = {"rename-room", .name = "room", .to = "to"},
    [REQUEST_REMOVE_ROOM] = {"remove-room", .name = "room"},
    [REQUEST_RENAME_TOUR] = {"rename-tour", .name = "tour", .to = "to"},
    [REQUEST_REMOVE_TOUR] = {"remove-tour", .name = "tour"},
    [REQUEST_CLEAR_PLACES] = {.command = "clear-places"},
};

static bool read_kind(const json_t *object, enum request_kind *kind, struct error *error)
{
    const char *command = field_text(object, "command");
    if (!*command)
        return fail(error, "a request needs \"command\", as text");
    for (*kind = 0; *kind < REQUEST_KIND_COUNT; ++*kind)
        if (!strcmp(forms[*kind].command, command))
            return true;
    return fail(error, "unknown command '%.100s'", command);
}

static bool check_keys(json_t *object, const struct form *form, struct error *error)
{
    const char *const allowed[] = {"v", "command", form->name, form->to, form->optional}, *key;
    const json_t *value;
    json_object_foreach (object, key, value) {
        bool known = false;
        for (size_t index = 0; index < COUNT_OF(allowed); index++)
            known = known || (allowed[index] && !strcmp(key, allowed[index]));
        if (!known)
            return fail(error, "'%s' takes no \"%.100s\"", form->command, key);
    }
    return true;
}

static bool read_name(const json_t *object, const char *key, char name[MAX_ROOM_NAME_BYTES + 1],
                      struct error *error)
{
    if (!key)
        return true;
    const char *text = json_string_value(json_object_get(object, key));
    return text ? room_name_clean(text, name, error)
                : fail(error, "the request needs \"%s\", as text", key);
}

static bool read_options(const json_t *object, struct request *request, struct error *error)
{
    const json_t *seconds = json_object_get(object, "seconds");
    request->seconds = seconds ? json_number_value(seconds) : USUAL_TEACHING_SECONDS;
    if (request->seconds < MIN_TEACHING_SECONDS || request->seconds > MAX_TEACHING_SECONDS)
        return fail(error, "\"seconds\" is a number from %g to %g", MIN_TEACHING_SECONDS,
                    MAX_TEACHING_SECONDS);
    const char *format = json_object_get(object, "format") ? field_text(object, "format") : "jpeg";
    request->png = !strcmp(format, "png");
    return request->png || !strcmp(format, "jpeg") ||
           fail(error, "\"format\" is \"jpeg\" or \"png\"");
}

bool request_parse(struct request *request, const void *bytes, size_t size, struct error *error)
{
    *request = (struct request){0};
    if (size > MAX_REQUEST_BYTES)
        return fail(error, "a request may have at most %d KiB", MAX_REQUEST_BYTES >> 10);
    json_t *object = protocol_parse(bytes, size, error);
    bool ok = object && read_kind(object, &request->kind, error);
    if (ok) {
        const struct form *form = &forms[request->kind];
        ok = check_keys(object, form, error) &&
             read_name(object, form->name, request->name, error) &&
             read_name(object, form->to, request->to, error) &&
             read_options(object, request, error);
    }
    json_decref(object);
    return ok;
}
