#include "cli/summary.h"

#include "cli/print.h"
#include "core/base/numbers.h"

#include <math.h>

/* A confusion is worth a line when it takes this share of a room's frames. */
static const double NOTABLE_CONFUSION = 0.1;

static double room_accuracy(const struct model_room *room)
{
    return room->checked ? (double)room->right / room->checked : NAN;
}

static int checked_frames(const struct model_summary *summary)
{
    int checked = 0;
    for (int i = 0; i < summary->room_count; i++)
        checked += summary->rooms[i].checked;
    return checked;
}

double summary_accuracy(const struct model_summary *summary)
{
    struct model_room all = {.checked = checked_frames(summary)};
    for (int i = 0; i < summary->room_count; i++)
        all.right += summary->rooms[i].right;
    return room_accuracy(&all);
}

static bool is_confused(const struct model_room *room)
{
    return room->confused_with >= 0 && room->checked &&
           room->confused >= NOTABLE_CONFUSION * room->checked;
}

static void print_room(const struct model_summary *summary, const struct model_room *room,
                       int name_columns)
{
    print_padded(room->name, -name_columns);
    printf("  %8d", room->labelled_frames);
    if (room->checked)
        printf("  %7.1f%%", 100 * room_accuracy(room));
    else
        printf("  %8s", "-");
    if (is_confused(room)) {
        fputs("  ", stdout);
        print_text(stdout, summary->rooms[room->confused_with].name);
        printf(" (%.0f%%)", 100.0 * room->confused / room->checked);
    }
    putchar('\n');
}

static void print_map(const struct site_map *map)
{
    const struct map_quality *quality = &map->quality;
    const double degrees = 180 / M_PI;
    if (!map->keyframe_count)
        return;
    printf("Map: %d keyframes", map->keyframe_count);
    if (!quality->offered) {
        puts(". No frame had x, y and heading, so this model gives no poses.");
        return;
    }
    if (!map->posed_count) {
        puts(". The poses and the pictures do not agree, so this model gives no poses.\n"
             "It needs a drive of 5 m or more, with x and y in metres, the heading in radians\n"
             "anticlockwise from x, and each pose taken at its picture's time.");
        return;
    }
    printf(", %d with a pose, and %d landmarks.\n", map->posed_count, quality->landmarks);
    const struct camera_model *camera = &map->camera;
    printf("Camera: %.0f degrees across; turned %.0f to the %s and %.0f %s.\n",
           degrees * camera_model_field_of_view(camera), fabs(degrees * camera->yaw),
           camera->yaw < 0 ? "right" : "left", fabs(degrees * camera->pitch),
           camera->pitch < 0 ? "up" : "down");
    printf(
        "Poses and pictures agree to %.2f pixels, and poses are good to %.2f m and %.1f degrees.\n",
        quality->epipolar_error, quality->position_sigma, degrees * quality->heading_sigma);
    if (quality->rejected)
        printf(
            "The poses of %d keyframes (%.0f%%) were left out: their pictures contradict them.\n",
            quality->rejected, 100.0 * quality->rejected / quality->offered);
}

static json_t *map_json(const struct site_map *map)
{
    const struct map_quality *quality = &map->quality;
    const struct camera_model *camera = &map->camera;
    json_t *names = json_array();
    for (int n = 0; n < map->name_count; n++)
        json_array_append_new(names, json_text(*map->names[n] ? map->names[n] : NULL));
    json_t *lens =
        !map->posed_count
            ? json_null()
            : json_pack("{s:f, s:f, s:f, s:f, s:f, s:f, s:f, s:f}", "field_of_view",
                        camera_model_field_of_view(camera), "focal", camera->focal, "distortion",
                        camera->distortion, "yaw", camera->yaw, "pitch", camera->pitch, "roll",
                        camera->roll, "x", camera->x, "y", camera->y);
    const double if_posed = map->posed_count ? 1 : NAN;
    return json_pack(
        "{s:i, s:i, s:i, s:i, s:o, s:o, s:o, s:o, s:o}", "keyframes", map->keyframe_count, "posed",
        map->posed_count, "poses_left_out", quality->rejected, "landmarks", quality->landmarks,
        "epipolar_error", json_figure(if_posed * quality->epipolar_error), "position_sigma",
        json_figure(if_posed * quality->position_sigma), "heading_sigma",
        json_figure(if_posed * quality->heading_sigma), "names", names, "camera", lens);
}

void summary_print(const struct model_summary *summary)
{
    printf("Model %s: recipe ", summary->id);
    print_text(stdout, summary->recipe.name);
    printf(", %d rooms, %d frame%s\n", summary->room_count, summary->frame_count,
           summary->frame_count == 1 ? "" : "s");
    print_map(&summary->map);
    if (!summary->room_count) {
        puts("No frame was labelled, so this model names no rooms.\n"
             "Labels come from a column 'room', the subfolders of the folder given, or --rooms.");
        return;
    }
    int name_columns = text_columns("Room");
    bool any_confused = false;
    for (int i = 0; i < summary->room_count; i++) {
        name_columns = MAX(name_columns, text_columns(summary->rooms[i].name));
        any_confused |= is_confused(&summary->rooms[i]);
    }
    printf("\n%-*s  %8s  %8s%s\n", name_columns, "Room", "Labelled", "Right",
           any_confused ? "  Often taken for" : "");
    for (int i = 0; i < summary->room_count; i++)
        print_room(summary, &summary->rooms[i], name_columns);
    if (checked_frames(summary))
        printf("\nRight on %.1f%% of %d frames in held-out stretches.\n",
               100 * summary_accuracy(summary), checked_frames(summary));
    else
        puts("\nNo frames were held out, so its accuracy is not known.");
}

static json_t *rooms_json(const struct model_summary *summary)
{
    json_t *rooms = json_array();
    for (int i = 0; i < summary->room_count; i++) {
        const struct model_room *room = &summary->rooms[i];
        const char *other =
            room->confused_with < 0 ? NULL : summary->rooms[room->confused_with].name;
        json_array_append_new(
            rooms, json_pack("{s:o, s:i, s:i, s:i, s:o, s:o, s:i}", "name", json_text(room->name),
                             "labelled_frames", room->labelled_frames, "checked", room->checked,
                             "right", room->right, "accuracy", json_figure(room_accuracy(room)),
                             "confused_with", json_text(other), "confused", room->confused));
    }
    return rooms;
}

json_t *summary_json(const struct model_summary *summary)
{
    json_t *settings = json_object();
    struct recipe_setting setting;
    for (int i = 0; recipe_describe(&summary->recipe, i, &setting); i++)
        json_object_set_new(settings, setting.key, json_text(setting.value));
    const struct framing *framing = &summary->framing;
    return json_pack("{s:s, s:i, s:I, s:o, s:o, s:i, s:i, s:o, s:I, s:i, s:i, s:o, s:o, s:o}",
                     "model", summary->id, "format_version", summary->format_version, "bytes",
                     (json_int_t)summary->file_size, "recipe", json_text(summary->recipe.name),
                     "settings", settings, "width", framing->width, "height", framing->height,
                     "aspect", json_figure(framing->aspect ? framing->aspect : NAN), "seed",
                     (json_int_t)summary->seed, "frames", summary->frame_count, "embedding_size",
                     summary->embedding_size, "accuracy", json_figure(summary_accuracy(summary)),
                     "rooms", rooms_json(summary), "map", map_json(&summary->map));
}
