#include "core/model/map_layout.h"

#include <math.h>

_Static_assert(sizeof(struct map_keyframe) == 32 && sizeof(struct route_point) == 24 &&
                   sizeof(struct keypoints) == 9224 && sizeof(struct camera_model) == 64 &&
                   sizeof(struct map_quality) == 24,
               "a change to these structs needs a new model format");

#define FARTHEST 1e9 /* metres */

void embedding_table_transfer(struct archive *archive, struct embedding_table *table, int count,
                              int width)
{
    table->count = count;
    table->width = width;
    ARCHIVE_ARRAY(archive, table->values, (size_t)width * embedding_table_stride(table));
    archive_floats(archive, &table->scales, count, 0);
}

static bool is_placed(const struct site_map *map, int room_count, struct route_point point)
{
    return fabs(point.x) < FARTHEST && fabs(point.y) < FARTHEST && fabsf(point.heading) < 4 &&
           point.room >= NO_ROOM && point.room < room_count && point.map < map->name_count;
}

static bool are_sound(const struct keypoints *keypoints)
{
    bool sound = keypoints->first[0] == 0 && keypoint_count(keypoints) <= MAX_KEYPOINTS;
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++)
        sound &= keypoints->first[kind] <= keypoints->first[kind + 1];
    return sound;
}

static void check(struct archive *archive, const struct site_map *map, int room_count)
{
    const struct camera_model *camera = &map->camera;
    int posed = 0;
    for (int k = 0; k < map->keyframe_count && !archive->failed; k++) {
        const struct map_keyframe *keyframe = &map->keyframes[k];
        const struct route_point point = {keyframe->pose.x,       keyframe->pose.y,
                                          keyframe->pose.heading, keyframe->room,
                                          keyframe->map,          false};
        archive_require(archive,
                        is_placed(map, room_count, point) && keyframe->map == point.map &&
                            are_sound(&map->keypoints[k]),
                        "a keyframe");
        posed += keyframe->has_pose != 0;
    }
    for (int p = 0; p < map->route_count && !archive->failed; p++)
        archive_require(archive, is_placed(map, room_count, map->route[p]), "the route");
    const double sum = camera->focal + camera->distortion + camera->yaw + camera->pitch +
                       camera->roll + camera->x + camera->y + camera->aspect +
                       map->quality.position_sigma + map->quality.heading_sigma;
    archive_require(archive, posed == map->posed_count, "the number of poses");
    archive_require(archive, isfinite(sum) && (!posed || MIN(camera->focal, camera->aspect) > 0),
                    "the camera");
}

void site_map_transfer(struct archive *archive, struct site_map *map, int room_count, int width)
{
    archive_count(archive, &map->keyframe_count, 0, MAX_MAP_KEYFRAMES, "the number of keyframes");
    archive_count(archive, &map->posed_count, 0, map->keyframe_count, "the number of poses");
    archive_count(archive, &map->route_count, 0, MAX_FRAMES, "the route");
    archive_count(archive, &map->name_count, 0, MAX_MAP_NAMES, "the number of maps");
    for (int n = 0; n < map->name_count; n++) {
        int is_named = !archive_reading(archive) && *map->names[n];
        archive_count(archive, &is_named, 0, 1, "a map's name");
        if (is_named)
            archive_text(archive, &map->names[n], MAX_MAP_NAME_BYTES, "a map's name");
        else
            map->names[n] = "";
    }
    archive_value(archive, &map->camera, sizeof map->camera);
    archive_value(archive, &map->quality, sizeof map->quality);
    ARCHIVE_ARRAY(archive, map->keyframes, map->keyframe_count);
    ARCHIVE_ARRAY(archive, map->route, map->route_count);
    embedding_table_transfer(archive, &map->embeddings, map->keyframe_count, width);
    ARCHIVE_ARRAY(archive, map->keypoints, map->keyframe_count);
    ARCHIVE_ARRAY(archive, map->depths, map->posed_count ? map->keyframe_count : 0);
    check(archive, map, room_count);
}
