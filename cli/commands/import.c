/* roomctl import: a rosbag becomes an ordinary tour. */
#include "cli/command.h"
#include "cli/import/importer.h"
#include "cli/note.h"
#include "cli/print.h"
#include "cli/progress_meter.h"
#include "cli/tour_options.h"
#include "core/tour/names.h"
#include "wire/fields.h"

static void show_count(const char *what, const json_t *result, const char *count, const char *topic)
{
    const char *name = field_text(json_object_get(result, "topics"), topic);
    say("%-9s %6.0f%s%s", what, field_number(result, count), *name ? "  from " : "", name);
}

static void show(const json_t *result)
{
    size_t index;
    const json_t *text;
    json_array_foreach (json_object_get(result, "notes"), index, text)
        note("%s", json_string_value(text));
    show_count("Frames", result, "frames", "image");
    show_count("Poses", result, "posed", "pose");
    show_count("Odometry", result, "with_odometry", "odometry");
    say("Wrote %s", field_text(result, "tour"));
    puts(field_integer(result, "posed")
             ? "'roomctl train FOLDER --rooms FILE' learns it, with the rooms of a floor plan."
             : "To learn rooms from it without poses, add a column 'room' to that file.");
}

static const char *without_slash(const char *frame)
{
    return frame && *frame == '/' ? frame + 1 : frame;
}

static int run(int argc, char **argv)
{
    const char *image = NULL, *pose = NULL, *odometry = NULL;
    const char *map_frame = "map", *base_frame = NULL, *typed_map = "";
    double fps = DEFAULT_FPS;
    bool json = false;
    struct import import = {0};
    const struct option_spec options[] = {
        {"output", "FOLDER", "the tour to make: a new or empty folder", 'o',
         .text = &import.folder},
        {"image", "TOPIC", "the camera, if there are several", .text = &image},
        {"pose", "TOPIC", "the robot's pose in the map: /tf, a pose topic, or none", .text = &pose},
        {"odometry", "TOPIC", "/tf, an odometry topic, or none", .text = &odometry},
        {"map-frame", "FRAME", "the map's frame in /tf (default map)", .text = &map_frame},
        {"base-frame", "FRAME", "the robot's (default base_link, or else base_footprint)",
         .text = &base_frame},
        {"map", "NAME", "the name of the floor or building, at a site with several maps",
         .text = &typed_map},
        {"fps", "N", "keep this many images a second (default 5)", .number = &fps, .minimum = 0.01,
         .maximum = 1000},
        JSON_OPTION_SPEC(&json),
        {0},
    };
    const struct usage usage = {
        "roomctl import",
        "BAG...",
        "Makes a tour, FOLDER/tour.csv, of a ROS 2 bag (a folder, or an .mcap or .db3\n"
        "file) or a ROS 1 bag: its images, each with the pose and odometry at its stamp.\n"
        "Several BAGs are the parts of one recording. It needs the Python library rosbags.",
        1,
        ANY_NUMBER_OF_OPERANDS,
        options};
    int status = options_parse(&usage, argc, argv, &import.bags);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    char map[MAX_MAP_NAME_BYTES + 1];
    if (!import.folder || !*import.folder)
        return usage_error(usage.command, "name the tour's folder with -o");
    if (!map_name_clean(typed_map, map, &error))
        return usage_error(usage.command, "%s", error.message);

    json_t *reading =
        json_pack("{sfsososososo}", "fps", fps, "image", json_text(image), "pose", json_text(pose),
                  "odometry", json_text(odometry), "map_frame", json_text(without_slash(map_frame)),
                  "base_frame", json_text(without_slash(base_frame)));
    struct progress_meter meter;
    import.map = map;
    import.options = reading;
    import.progress = progress_meter_start(&meter, json);
    json_t *result = import_bag(&import, &error);
    progress_meter_stop(&meter);
    json_decref(reading);
    if (!result)
        return command_failed(&error);
    if (json)
        print_json(stdout, json_incref(result));
    else
        show(result);
    json_decref(result);
    return EXIT_DONE;
}

const struct command import_command = {COMMANDS_MODELS, "Make a tour of a ROS bag", run};
