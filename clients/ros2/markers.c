#include "clients/ros2/markers.h"

#include "wire/fields.h"
#include "wire/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST_TIMEOUT 2.0
#define DOT_METRES 0.2
#define TEXT_METRES 0.5

/* As in visualization_msgs/Marker. */
enum { SPHERE_LIST = 7, TEXT_VIEW_FACING = 9, DELETE_ALL = 3 };

typedef ROS(visualization_msgs, Marker) marker;
typedef ROS(geometry_msgs, Point) point;

bool markers_open(struct markers *markers, const struct ros_node *node,
                  const struct address *address, const char *map_frame, struct error *error)
{
    markers->address = address;
    markers->map_frame = map_frame;
    return ros_advertise(node, "roomd/markers", &ros_marker_array, ROS_LATCHED_QOS,
                         &markers->writer, error);
}

void markers_close(struct markers *markers)
{
    thread_join(&markers->thread);
}

/* Hues a golden angle apart stay distinct for any number of rooms. */
static ROS(std_msgs, ColorRGBA) colour_of(int room)
{
    float hue = 2.39996F * (float)room, third = 2.0944F;
    return (ROS(std_msgs, ColorRGBA)){0.55F + 0.4F * cosf(hue), 0.55F + 0.4F * cosf(hue - third),
                                      0.55F + 0.4F * cosf(hue + third), 1};
}

static marker marker_for(const struct markers *markers, char *group, int room, int type,
                         double size)
{
    return (marker){.header.frame_id = (char *)markers->map_frame,
                    .ns = group,
                    .id = room,
                    .type = type,
                    .pose.orientation.w = 1,
                    .scale = {size, size, size},
                    .color = colour_of(room)};
}

static double column(const json_t *route, const char *name, size_t row)
{
    return json_number_value(json_array_get(json_object_get(route, name), row));
}

/* With no name to go by, the only map; -1 if there is none to draw. */
static int map_to_draw(const json_t *route, const char *wanted)
{
    const json_t *maps = json_object_get(route, "maps");
    for (size_t i = 0; i < json_array_size(maps); i++) {
        const char *name = json_string_value(json_array_get(maps, i));
        if (!strcmp(name ? name : "", wanted) ||
            (json_array_size(maps) == 1 && (!*wanted || !name)))
            return (int)i;
    }
    return -1;
}

/* The point nearest to the mean: the mean of a corridor that bends lies in another room. */
static point middle_of(const point *points, uint32_t count)
{
    point mean = {0}, best = points[0];
    for (uint32_t i = 0; i < count; i++)
        mean = (point){mean.x + points[i].x / count, mean.y + points[i].y / count, 0};
    for (uint32_t i = 0; i < count; i++)
        if (hypot(points[i].x - mean.x, points[i].y - mean.y) <
            hypot(best.x - mean.x, best.y - mean.y))
            best = points[i];
    return (point){best.x, best.y, TEXT_METRES};
}

static void publish(const struct markers *markers, const json_t *route)
{
    const json_t *rooms = json_object_get(route, "rooms");
    size_t rows = json_array_size(json_object_get(route, "x"));
    int map = map_to_draw(route, markers->map);
    point *points = calloc(rows + 1, sizeof *points), *next = points;
    marker *items = calloc(2 * json_array_size(rooms) + 1, sizeof *items), *item = items;
    if (points && items) {
        *item++ = (marker){.header.frame_id = (char *)markers->map_frame, .action = DELETE_ALL};
        for (int room = 0; room < (int)json_array_size(rooms); room++) {
            point *first = next;
            for (size_t row = 0; row < rows; row++)
                if (column(route, "room", row) == room && column(route, "map", row) == map)
                    *next++ = (point){column(route, "x", row), column(route, "y", row), 0};
            if (next == first)
                continue;
            *item = marker_for(markers, "route", room, SPHERE_LIST, DOT_METRES);
            item->points._buffer = first;
            item++->points._length = next - first;
            *item = marker_for(markers, "names", room, TEXT_VIEW_FACING, TEXT_METRES);
            item->pose.position = middle_of(first, next - first);
            item++->text = (char *)json_string_value(json_array_get(rooms, room));
        }
        dds_write(markers->writer, &(ROS(visualization_msgs, MarkerArray)){
                                       {._length = item - items, ._buffer = items}});
    }
    free(items);
    free(points);
}

/* With --publish alone, a request may reach another daemon than the one that is heard. */
static void *draw(void *context)
{
    struct markers *markers = context;
    struct error error = {"another daemon answers: give --control"};
    json_t *route = control_call(
        markers->address, &(struct control_request){"map", .timeout = REQUEST_TIMEOUT}, &error);
    if (route && !strcmp(field_text(route, "model"), markers->model))
        publish(markers, route);
    else
        log_format(LOG_NOTICE, "no markers: %s", error.message);
    json_decref(route);
    markers->drawing = false;
    return NULL;
}

void markers_follow(struct markers *markers, const json_t *status, const char *map)
{
    const char *run = field_text(status, "run"), *model = field_text(status, "model");
    if (markers->drawing || !*model ||
        (!strcmp(run, markers->run) && !strcmp(model, markers->model) &&
         !strcmp(map, markers->map)))
        return;
    thread_join(&markers->thread);
    snprintf(markers->run, sizeof markers->run, "%s", run);
    snprintf(markers->model, sizeof markers->model, "%s", model);
    snprintf(markers->map, sizeof markers->map, "%s", map);
    markers->drawing = true;
    if (!thread_start(&markers->thread, "markers", draw, markers, &(struct error){0}))
        markers->drawing = false;
}
