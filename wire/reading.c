#include "wire/reading.h"

#include "core/tour/names.h"
#include "wire/fields.h"
#include "wire/message.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* UTM coordinates fit, and no sum of these overflows. */
#define MAX_COORDINATE 1e9

const char *reading_kind_name(enum reading_kind kind)
{
    static const char *const names[READING_KIND_COUNT] = {"map", "odometry", "pose"};
    return names[kind];
}

static bool read_coordinate(const json_t *fields, const char *name, double *value,
                            struct error *error)
{
    *value = field_number(fields, name);
    return (json_is_number(json_object_get(fields, name)) && fabs(*value) <= MAX_COORDINATE) ||
           fail(error, "\"%s\" must be a number from -%g to %g", name, MAX_COORDINATE,
                MAX_COORDINATE);
}

static bool read_covariance(const json_t *list, double covariance[3][3], struct error *error)
{
    if (!list || json_is_null(list))
        return true;
    bool ok = json_array_size(list) == 9;
    for (int index = 0; ok && index < 9; index++) {
        const json_t *entry = json_array_get(list, index);
        covariance[index / 3][index % 3] = json_number_value(entry);
        ok = json_is_number(entry) && (index % 4 || json_number_value(entry) >= 0);
    }
    return ok || fail(error, "\"covariance\" must be 9 numbers, by rows of x, y and heading, with "
                             "no negative variance");
}

static bool read_fields(struct reading *reading, const json_t *fields, struct error *error)
{
    if (!stamp_from_json(json_object_get(fields, "stamp"), &reading->stamp) || reading->stamp < 0)
        return fail(error, "\"stamp\" must be {\"sec\", \"nanosec\"}, whole and not negative");
    if (reading->kind == READING_MAP)
        return json_is_string(json_object_get(fields, "name"))
                   ? map_name_clean(field_text(fields, "name"), reading->map, error)
                   : fail(error, "\"name\" must be text");
    struct pose *pose = &reading->pose.mean;
    return read_coordinate(fields, "x", &pose->x, error) &&
           read_coordinate(fields, "y", &pose->y, error) &&
           read_coordinate(fields, "heading", &pose->heading, error) &&
           (reading->kind != READING_POSE || read_covariance(json_object_get(fields, "covariance"),
                                                             reading->pose.covariance, error));
}

bool reading_parse(struct reading *reading, const void *bytes, size_t size, struct error *error)
{
    const char *text = bytes;
    for (enum reading_kind kind = 0; kind < READING_KIND_COUNT; kind++) {
        const char *name = reading_kind_name(kind);
        size_t length = strlen(name);
        if (size <= length || text[length] != ' ' || memcmp(text, name, length) != 0)
            continue;
        *reading = (struct reading){.kind = kind};
        json_t *fields = protocol_parse(text + length, size - length, error);
        bool ok = fields && read_fields(reading, fields, error);
        json_decref(fields);
        return ok || fail(error, "%s: %s", name, error->message);
    }
    return fail(error, "expected one frame of 'odometry', 'pose' or 'map', a space, and JSON");
}

size_t reading_write(const struct reading *reading, char text[MAX_READING_BYTES])
{
    const struct pose *pose = &reading->pose.mean;
    const double(*c)[3] = reading->pose.covariance;
    json_t *fields = reading->kind == READING_MAP ? json_pack("{ss}", "name", reading->map)
                                                  : json_pack("{sfsfsf}", "x", pose->x, "y",
                                                              pose->y, "heading", pose->heading);
    bool ok = !json_object_set_new(fields, "v", json_integer(PROTOCOL_VERSION)) &&
              !json_object_set_new(fields, "stamp", stamp_to_json(reading->stamp)) &&
              (reading->kind != READING_POSE ||
               !json_object_set_new(fields, "covariance",
                                    json_pack("[fffffffff]", c[0][0], c[0][1], c[0][2], c[1][0],
                                              c[1][1], c[1][2], c[2][0], c[2][1], c[2][2])));
    size_t start = (size_t)sprintf(text, "%s ", reading_kind_name(reading->kind));
    size_t size =
        ok ? json_dumpb(fields, text + start, MAX_READING_BYTES - start, JSON_COMPACT) : 0;
    json_decref(fields);
    return size ? start + size : 0;
}
