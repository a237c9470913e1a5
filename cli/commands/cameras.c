/* roomctl cameras: the capture devices, with the paths that survive a replug. */
#include "cli/command.h"
#include "cli/print.h"
#include "devices/modes.h"
#include "devices/nodes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The rate only breaks ties between modes here, so the daemon's usual one serves. */
static const struct camera_mode usual_wish = {.fps = 5};

/* udev's links to `node`: by serial number first, then by port. */
static json_t *stable_paths(const char *node)
{
    json_t *paths = json_array();
    glob_t links = {0};
    struct stat wanted, found;
    if (stat(node, &wanted) == 0 && glob("/dev/v4l/by-{id,path}/*", GLOB_BRACE, NULL, &links) == 0)
        for (size_t i = 0; i < links.gl_pathc; i++)
            if (stat(links.gl_pathv[i], &found) == 0 && found.st_rdev == wanted.st_rdev)
                json_array_append_new(paths, json_text(links.gl_pathv[i]));
    globfree(&links);
    return paths;
}

static void describe_node(json_t *camera, const struct video_node *node)
{
    json_object_set_new(camera, "name", json_text((const char *)node->capability.card));
    json_object_set_new(camera, "driver", json_text((const char *)node->capability.driver));
    struct camera_modes modes;
    camera_modes_list(node->descriptor, node->buffer_type, &usual_wish, &modes);
    const struct camera_mode *best = camera_modes_choose(&modes, &usual_wish);
    json_object_set_new(camera, "mode", json_text(best ? camera_mode_name(best).text : NULL));
    for (int i = 0; i < modes.count; i++)
        json_array_append_new(json_object_get(camera, "modes"),
                              json_text(camera_mode_name(&modes.items[i]).text));
    if (node->needs_pipeline)
        json_object_set_new(camera, "problem",
                            json_text("it may stream only through libcamera, like a Raspberry Pi "
                                      "camera: then pipe its frames into 'roomd --source -'"));
}

/* NULL for a node that is no camera. */
static json_t *describe(const char *path)
{
    struct video_node node;
    struct camera_fault fault;
    bool opened = video_node_open(&node, path, &fault);
    if (!opened && fault.state == SOURCE_UNSUPPORTED)
        return NULL;
    json_t *camera = json_pack("{s:o, s:o, s:n, s:n, s:n, s:[], s:o}", "node", json_text(path),
                               "stable_paths", stable_paths(path), "name", "driver", "mode",
                               "modes", "problem", json_text(opened ? NULL : fault.error.message));
    if (opened) {
        describe_node(camera, &node);
        close(node.descriptor);
    }
    return camera;
}

/* A line for a string, and for each one in an array. */
static void print_field(const char *label, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        print_field(i ? "" : label, json_array_get(value, i));
    if (!json_is_string(value))
        return;
    printf("  %-13s", label);
    print_text(stdout, json_string_value(value));
    putchar('\n');
}

static void print_camera(const json_t *camera, bool all_modes)
{
    puts(json_string_value(json_object_get(camera, "node")));
    print_field("name", json_object_get(camera, "name"));
    print_field("driver", json_object_get(camera, "driver"));
    print_field("stable path", json_object_get(camera, "stable_paths"));
    print_field("roomd uses", json_object_get(camera, "mode"));
    print_field("problem", json_object_get(camera, "problem"));
    if (all_modes)
        print_field("modes", json_object_get(camera, "modes"));
}

static int run(int argc, char **argv)
{
    bool all_modes = false, json = false;
    const struct option_spec options[] = {
        {.name = "modes", .help = "also list every size and format", .flag = &all_modes},
        {.name = "json", .help = "print one JSON object", .flag = &json},
        {0},
    };
    const struct usage usage = {
        .command = "roomctl cameras",
        .operands = "",
        .description = "Lists the cameras, without disturbing any that is in use. Give roomd a "
                       "stable path as its\nsource: node numbers change.",
        .options = options,
    };
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;

    json_t *cameras = json_array();
    glob_t nodes;
    video_nodes_list(&nodes);
    for (size_t i = 0; i < nodes.gl_pathc; i++) {
        json_t *camera = describe(nodes.gl_pathv[i]);
        if (camera)
            json_array_append_new(cameras, camera);
        if (camera && !json)
            print_camera(camera, all_modes);
    }
    globfree(&nodes);
    if (json)
        print_json(stdout, json_pack("{s:O}", "cameras", cameras));
    else if (json_array_size(cameras) == 0)
        fputs("No camera found. Plug one in, or try roomd with '--source sim'.\n", stderr);
    json_decref(cameras);
    return EXIT_DONE;
}

const struct command cameras_command = {COMMANDS_DAEMON, "List cameras and their stable paths",
                                        run};
