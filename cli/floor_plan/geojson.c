#include "cli/floor_plan/geojson.h"

#include "core/base/grow.h"
#include "core/tour/csv_scan.h"
#include "core/tour/names.h"
#include "wire/fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 16 << 20 };

static bool read_point(const json_t *position, struct point *point, struct error *error)
{
    const json_t *x = json_array_get(position, 0), *y = json_array_get(position, 1);
    *point = (struct point){json_number_value(x), json_number_value(y)};
    return (json_is_number(x) && json_is_number(y)) ||
           fail(error, "a corner is not a pair of numbers, [x, y]");
}

/* Closes a ring that does not repeat its first corner. */
static bool read_ring(struct outline *outline, const json_t *ring, struct error *error)
{
    size_t count = json_array_size(ring);
    if (json_is_array(json_array_get(ring, 0)) && count < 3)
        return fail(error, "a ring has fewer than three corners");
    if (!json_is_array(json_array_get(ring, 0)))
        return fail(error, "a Polygon's coordinates are a list of rings: [[[x, y], ...]]");
    for (size_t i = 0; i < count; i++) {
        struct edge edge;
        if (!read_point(json_array_get(ring, i), &edge.from, error) ||
            !read_point(json_array_get(ring, (i + 1) % count), &edge.to, error) ||
            !outline_add_edge(outline, edge, error))
            return false;
    }
    return true;
}

static bool read_polygon(struct outline *outline, const json_t *rings, struct error *error)
{
    for (size_t i = 0; i < json_array_size(rings); i++)
        if (!read_ring(outline, json_array_get(rings, i), error))
            return false;
    return true;
}

/* In any letter case, as GIS programs write "Name" and "NAME"; a room's number will do as text. */
static const char *property(json_t *feature, const char *name, char number[32])
{
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(feature, "properties"), key, value) {
        if (strcasecmp(key, name) != 0)
            continue;
        if (json_is_string(value))
            return json_string_value(value);
        if (json_is_number(value)) {
            snprintf(number, 32, "%.15g", json_number_value(value));
            return number;
        }
    }
    return "";
}

static bool read_feature(struct floor_plan *plan, json_t *feature, struct error *error)
{
    const json_t *geometry = json_object_get(feature, "geometry");
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    bool is_multiple = !strcasecmp(field_text(geometry, "type"), "MultiPolygon");
    if (!is_multiple && strcasecmp(field_text(geometry, "type"), "Polygon") != 0) {
        plan->skipped++;
        return true;
    }
    if (plan->count == MAX_OUTLINES)
        return fail(error, "past the limit of %d polygons", MAX_OUTLINES);
    if (!array_grow(&plan->outlines, plan->count, sizeof *plan->outlines, error))
        return false;
    struct outline *outline = &plan->outlines[plan->count++];
    *outline = (struct outline){.box = EMPTY_BOX};
    char number[32];
    const char *name = property(feature, "name", number);
    if (!*name)
        return fail(error, "a polygon needs the property \"name\"");
    if (!room_name_clean(name, outline->room, error))
        return false;
    bool ok = map_name_clean(property(feature, "map", number), outline->map, error);
    for (size_t i = 0; ok && i < (is_multiple ? json_array_size(coordinates) : 1); i++)
        ok = read_polygon(outline, is_multiple ? json_array_get(coordinates, i) : coordinates,
                          error);
    return (ok && (outline->edge_count || fail(error, "it has no corners"))) ||
           fail(error, "'%s': %s", outline->room, error->message);
}

static json_t *load(const char *path, struct error *error)
{
    struct stat status;
    if (!stat(path, &status) && status.st_size > MAX_FILE_BYTES) {
        fail(error, "%s: larger than the limit of %d MiB", path, MAX_FILE_BYTES >> 20);
        return NULL;
    }
    char *text = csv_read_text(path, error);
    json_error_t fault;
    json_t *root = text ? json_loads(text, JSON_REJECT_DUPLICATES, &fault) : NULL;
    if (text && !root)
        fail(error, "%s:%d: not JSON: %s", path, fault.line, fault.text);
    free(text);
    return root;
}

bool floor_plan_read(struct floor_plan *plan, const char *path, struct error *error)
{
    *plan = (struct floor_plan){0};
    json_t *root = load(path, error), *features = json_object_get(root, "features");
    bool ok = root && (json_is_array(features) ||
                       fail(error,
                            "%s: not a GeoJSON FeatureCollection: it has no list of "
                            "\"features\"",
                            path));
    for (size_t i = 0; ok && i < json_array_size(features); i++)
        ok = read_feature(plan, json_array_get(features, i), error) ||
             fail(error, "%s: feature %zu: %s", path, i + 1, error->message);
    json_decref(root);
    return ok && (plan->count || fail(error, "%s: has no Polygon or MultiPolygon", path));
}

void floor_plan_release(struct floor_plan *plan)
{
    for (int i = 0; i < plan->count; i++)
        free(plan->outlines[i].edges);
    free(plan->outlines);
    *plan = (struct floor_plan){0};
}
