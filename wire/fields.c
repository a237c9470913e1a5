#include "wire/fields.h"

#include "wire/message.h"

#include <string.h>

const char *field_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

double field_number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

int64_t field_integer(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

int64_t field_stamp(const json_t *object, const char *name)
{
    int64_t nanoseconds;
    return stamp_from_json(json_object_get(object, name), &nanoseconds) ? nanoseconds : 0;
}

bool is_located(const json_t *pose)
{
    return !strcmp(field_text(pose, "state"), "located");
}

const char *first_problem(const json_t *status)
{
    return json_string_value(json_array_get(json_object_get(status, "problems"), 0));
}
