#include "daemon/teaching/arguments.h"

#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "wire/control.h"
#include "wire/fields.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum kind { NAME, COUNT, SECONDS, FLAG, HASH };

static const struct key {
    const char *name;
    enum argument argument;
    enum kind kind;
    size_t offset;
} keys[] = {
    {"room", ARGUMENT_ROOM, NAME, offsetof(struct arguments, room)},
    {"tour", ARGUMENT_TOUR, NAME, offsetof(struct arguments, tour)},
    {"to", ARGUMENT_TO, NAME, offsetof(struct arguments, to)},
    {"stretch", ARGUMENT_STRETCH, COUNT, offsetof(struct arguments, stretch)},
    {"first", ARGUMENT_FIRST, COUNT, offsetof(struct arguments, first)},
    {"last", ARGUMENT_LAST, COUNT, offsetof(struct arguments, last)},
    {"frame", ARGUMENT_FRAME, COUNT, offsetof(struct arguments, frame)},
    {"seconds", ARGUMENT_SECONDS, SECONDS, offsetof(struct arguments, seconds)},
    {"merge", ARGUMENT_MERGE, FLAG, offsetof(struct arguments, merge)},
    {"revision", ARGUMENT_REVISION, HASH, offsetof(struct arguments, revision)},
    {"model", ARGUMENT_MODEL, HASH, offsetof(struct arguments, model)},
};

/* `value` may be NULL. */
static bool read_value(const struct key *key, const json_t *value, void *field, struct error *error)
{
    const char *text = json_string_value(value);
    double number = json_number_value(value);
    switch (key->kind) {
    case NAME:
        return text ? room_name_clean(text, field, error)
                    : fail(error, "the request needs \"%s\", as text", key->name);
    case COUNT:
        if (!json_is_integer(value) || number < 0 || number > INT32_MAX)
            return fail(error, "the request needs \"%s\", as a whole number", key->name);
        *(int *)field = (int)number;
        return true;
    case SECONDS:
        *(double *)field = number;
        return (number >= MIN_TEACHING_SECONDS && number <= MAX_TEACHING_SECONDS) ||
               fail(error, "\"seconds\" is a number from %g to %g", MIN_TEACHING_SECONDS,
                    MAX_TEACHING_SECONDS);
    case FLAG:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) || fail(error, "\"%s\" is true or false", key->name);
    default:
        if (!text || strspn(text, "0123456789abcdef") != 16 || text[16])
            return fail(error, "the request needs \"%s\", as 16 hexadecimal digits", key->name);
        *(uint64_t *)field = strtoull(text, NULL, 16);
        return true;
    }
}

static bool is_allowed(const char *name, unsigned allowed)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (!strcmp(key->name, name))
            return key->argument & allowed;
    return !strcmp(name, "v") || !strcmp(name, "command");
}

bool arguments_read(struct arguments *arguments, json_t *request, unsigned needed,
                    unsigned optional, struct error *error)
{
    *arguments = (struct arguments){0};
    const char *name;
    const json_t *value;
    json_object_foreach (request, name, value)
        if (!is_allowed(name, needed | optional))
            return fail(error, "'%s' takes no \"%.100s\"", field_text(request, "command"), name);
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        value = json_object_get(request, key->name);
        if (!value && !(key->argument & needed))
            continue;
        if (!read_value(key, value, (char *)arguments + key->offset, error))
            return false;
        arguments->given |= key->argument;
    }
    return true;
}
