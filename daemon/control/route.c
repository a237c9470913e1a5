#include "daemon/control/route.h"

#include "daemon/sockets/json.h"

/* Building the reply holds up other requests. */
enum { MAX_POINTS = 20000 };

void route_add_fields(const struct engine *engine, json_t *reply)
{
    const struct site_map *map = engine ? &engine->summary->map : &(struct site_map){0};
    json_t *names = json_array(), *x = json_array(), *y = json_array(), *heading = json_array();
    json_t *rooms = json_array(), *maps = json_array();
    for (int index = 0; index < map->name_count; index++)
        json_array_append_new(names, json_name(map->names[index]));
    for (int index = 0; index < map->route_count; index += map->route_count / MAX_POINTS + 1) {
        const struct route_point *point = &map->route[index];
        json_array_append_new(x, json_rounded(point->x, 2));
        json_array_append_new(y, json_rounded(point->y, 2));
        json_array_append_new(heading, json_rounded(point->heading, 2));
        json_array_append_new(rooms, json_integer(point->room));
        json_array_append_new(maps, json_integer(point->map));
    }
    json_object_update_new(reply,
                           json_pack("{sosososososososo}", "model", json_text(engine_id(engine)),
                                     "rooms", engine_rooms_json(engine), "maps", names, "x", x, "y",
                                     y, "heading", heading, "room", rooms, "map", maps));
}
