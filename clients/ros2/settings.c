#include "clients/ros2/settings.h"

#include "clients/ros2/node/arguments.h"
#include "core/base/options.h"
#include "core/tour/names.h"
#include "wire/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND "roomd-ros2"

static bool set_option(const struct option_spec *option, const char *text, struct error *error)
{
    if (!text)
        return fail(error, "must be one value, not a list or a mapping");
    if (option->text && *text) /* a launch file passes "" for what is not set */
        *option->text = text;
    if (!option->flag)
        return true;
    *option->flag =
        !strcasecmp(text, "true") || !strcasecmp(text, "yes") || !strcasecmp(text, "on");
    return *option->flag || !strcasecmp(text, "false") || !strcasecmp(text, "no") ||
           !strcasecmp(text, "off") || fail(error, "must be true or false, not '%s'", text);
}

/* One that we do not know is no error, since nodes share files. */
static bool set_parameter(const struct option_spec *options, const char *name, const json_t *value,
                          struct error *error)
{
    char dashed[32];
    snprintf(dashed, sizeof dashed, "%s", name);
    for (char *at = dashed; (at = strchr(at, '_'));)
        *at = '-';
    for (const struct option_spec *option = options; option->name; option++)
        if (!strcmp(option->name, dashed))
            return set_option(option, json_string_value(value), error) ||
                   fail(error, "the parameter %s %s", name, error->message);
    log_format(LOG_NOTICE, "there is no parameter '%s'; see " COMMAND " --help", name);
    return true;
}

static bool apply_ros_arguments(struct bridge_settings *settings,
                                const struct ros_arguments *arguments,
                                const struct option_spec *options, struct error *error)
{
    if (!ros_arguments_apply(arguments, &settings->names, settings->parameters, error))
        return false;
    const char *name;
    json_t *value;
    json_object_foreach (settings->parameters, name, value)
        if (!set_parameter(options, name, value, error))
            return false;
    return true;
}

/* Remapping an input's usual name is how ROS users turn it on. */
static void turn_on_if_remapped(const struct ros_names *names, const char *usual,
                                const char **topic)
{
    if (!*topic && ros_names_find_remap(names, usual))
        *topic = usual;
}

static int check(const struct bridge_settings *settings)
{
    if (settings->images.endpoint && !settings->images.topic)
        return usage_error(COMMAND, "--frames needs --image");
    const char *publish = address_given(&settings->address, CHANNEL_PUBLISH);
    if (settings->images.topic && !settings->images.endpoint && publish &&
        !strncmp(publish, "tcp:", 4))
        return usage_error(COMMAND, "--image needs --frames when the daemon is reached over TCP");
    if (settings->seed && !settings->robot.pose_topic && !settings->robot.tf)
        return usage_error(COMMAND, "--seed needs --tf or --pose, to see where the localiser is");
    if (settings->use_sim_time && !settings->images.topic)
        log_line(LOG_WARNING, "use_sim_time without --image: unless roomd's frames are stamped in "
                              "simulated time, no odometry or pose will fit them");
    return OPTIONS_PROCEED;
}

int bridge_settings_read(struct bridge_settings *settings, int argc, char **argv)
{
    *settings = (struct bridge_settings){.names = {.node = "roomd"},
                                         .images = {.frame_id = "camera"},
                                         .robot = {.map_frame = "map", .base_frame = "base_link"},
                                         .parameters = json_object()};
    struct robot_settings *robot = &settings->robot;
    const char *namespace = getenv("ROS_NAMESPACE"), *map = NULL, *ignored;
    bool version = false;
    const struct option_spec options[] = {
        {"version", NULL, "show the version", .flag = &version},
        {"namespace", "NAME", "put topics under this namespace (default: ROS_NAMESPACE)",
         .text = &namespace},
        {"image", "TOPIC", "forward this Image or CompressedImage topic to the daemon",
         .text = &settings->images.topic},
        {"frames", "ENDPOINT", "the daemon's zmq: source, if that is not an ipc endpoint",
         .text = &settings->images.endpoint},
        {"frame-id", "NAME", "the camera's frame when there is no --image (default: camera)",
         .text = &settings->images.frame_id},
        {"odometry", "TOPIC", "forward this Odometry topic", .text = &robot->odometry_topic},
        {"tf", NULL, "forward the robot's pose in the map from /tf", .flag = &robot->tf},
        {"pose", "TOPIC",
         "forward it from this PoseWithCovarianceStamped, PoseStamped or Odometry topic; with "
         "--tf, only its covariance (default then: amcl_pose)",
         .text = &robot->pose_topic},
        {"map", "NAME", "the saved map that the robot localises in; its poses outlast a restart",
         .text = &map},
        {"map-topic", "TOPIC", "take that name from this String topic", .text = &robot->map_topic},
        {"map-frame", "NAME", "the map's frame (default: map)", .text = &robot->map_frame},
        {"base-frame", "NAME", "the robot's frame on /tf (default: base_link)",
         .text = &robot->base_frame},
        {"seed", NULL, "publish initialpose at the start, and when the localiser is lost",
         .flag = &settings->seed},
        {"use-sim-time", NULL, "take the time from /clock", .flag = &settings->use_sim_time},
        {"state", "DIR",
         "where to look for release 0.1's poses.sqlite, which the daemon takes over",
         .text = &settings->state},
        {"max-poses", "N", "no effect: a pose stays as long as its keyframe", .text = &ignored},
        ADDRESS_OPTION_SPECS(&settings->address),
        {0},
    };
    const struct usage usage = {
        .command = COMMAND,
        .description =
            "Bridges roomd and ROS 2, as the node roomd in the domain ROS_DOMAIN_ID. Publishes\n"
            "rooms, poses, hints and markers under roomd/, and /diagnostics.\n\n"
            "It takes --ros-args as any node does. Each option is also a parameter, with\n"
            "underscores for dashes: --ros-args -p map_frame:=world.",
        .options = options};
    struct ros_arguments arguments;
    struct error error;
    if (!ros_arguments_take(&arguments, &argc, argv, &error))
        return usage_error(COMMAND, "%s", error.message);
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    if (version)
        return puts(COMMAND " " ROOMD_VERSION) < 0 ? EXIT_FAILED : EXIT_DONE;

    /* The first two options are no parameters: the namespace chooses which apply. */
    if (!ros_names_set_namespace(&settings->names, namespace ? namespace : "", &error) ||
        !apply_ros_arguments(settings, &arguments, options + 2, &error) ||
        !map_name_clean(map ? map : "", robot->map, &error)) {
        log_line(LOG_ERR, error.message);
        return EXIT_FAILED;
    }
    robot->has_map = *robot->map;
    turn_on_if_remapped(&settings->names, "image", &settings->images.topic);
    turn_on_if_remapped(&settings->names, "odom", &robot->odometry_topic);
    turn_on_if_remapped(&settings->names, "pose", &robot->pose_topic);
    return check(settings);
}

void bridge_settings_release(struct bridge_settings *settings)
{
    json_decref(settings->parameters);
}
