/* roomd-ros2: the bridge between roomd and ROS 2. This thread relays labels and health. */
#include "clients/ros2/diagnostics.h"
#include "clients/ros2/rooms.h"
#include "core/base/file.h"
#include "core/base/options.h"
#include "wire/folders.h"
#include "wire/log.h"
#include "wire/stop_signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND "roomd-ros2"
#define DIAGNOSTICS_PERIOD 1.0
#define FAREWELL_TIMEOUT DDS_MSECS(200)

struct settings {
    struct address address;
    const char *namespace, *state;
    struct image_settings images;
    struct hint_settings hints;
    char poses_path[PATH_MAX + sizeof POSES_FILE];
};

struct bridge {
    struct ros_node node;
    struct feed *feed;
    struct room_topics rooms;
    struct diagnostics diagnostics;
    struct images *images;
    struct hint_relay *hints;
};

static int check_settings(const struct settings *settings)
{
    const struct pose_settings *poses = &settings->hints.poses;
    if (settings->images.endpoint && !settings->images.topic)
        return usage_error(COMMAND, "--frames needs --image");
    const char *publish = address_given(&settings->address, CHANNEL_PUBLISH);
    if (settings->images.topic && !settings->images.endpoint && publish &&
        !strncmp(publish, "tcp:", 4))
        return usage_error(COMMAND, "--image needs --frames when the daemon is reached over TCP");
    if (*poses->map && !settings->hints.pose_topic)
        return usage_error(COMMAND, "--map needs --pose");
    if (strlen(poses->map) >= MAX_POSE_NAME_BYTES ||
        strlen(poses->map_frame) >= MAX_POSE_NAME_BYTES)
        return usage_error(COMMAND, "--map and --map-frame take at most %d bytes",
                           MAX_POSE_NAME_BYTES - 1);
    return OPTIONS_PROCEED;
}

static int read_settings(struct settings *settings, int argc, char **argv)
{
    const char *namespace = getenv("ROS_NAMESPACE");
    *settings = (struct settings){.namespace = namespace ? namespace : "",
                                  .images = {.frame_id = "camera"},
                                  .hints = {.poses = {.map = "", .map_frame = "map"}}};
    struct pose_settings *poses = &settings->hints.poses;
    long capacity = 100000;
    bool version = false;
    const struct option_spec options[] = {
        {"namespace", "NAME", "put topics under this namespace (default: ROS_NAMESPACE)",
         .text = &settings->namespace},
        {"image", "TOPIC", "forward this Image or CompressedImage topic to the daemon",
         .text = &settings->images.topic},
        {"frames", "ENDPOINT", "the daemon's zmq: source, if that is not an ipc endpoint",
         .text = &settings->images.endpoint},
        {"frame-id", "NAME", "the camera's frame when there is no --image (default: camera)",
         .text = &settings->images.frame_id},
        {"pose", "TOPIC",
         "add poses to hints, from this Odometry, PoseStamped or PoseWithCovarianceStamped topic",
         .text = &settings->hints.pose_topic},
        {"map", "NAME", "the saved map that the robot localises in; its poses outlast a restart",
         .text = &poses->map},
        {"map-frame", "NAME", "that map's frame (default: map)", .text = &poses->map_frame},
        {"state", "DIR", "where poses are kept (default: ~/.local/state/roomd)",
         .text = &settings->state},
        {"max-poses", "N", "keep this many poses (default: 100000)", .integer = &capacity,
         .minimum = 1, .maximum = 1e7},
        PUBLISH_OPTION_SPEC(&settings->address),
        KEY_OPTION_SPECS(&settings->address),
        {"version", NULL, "show the version", .flag = &version},
        {0},
    };
    const struct usage usage = {
        .command = COMMAND,
        .description =
            "Bridges roomd and ROS 2, in the domain ROS_DOMAIN_ID. Publishes roomd/room,\n"
            "roomd/classification, roomd/hint and /diagnostics.",
        .options = options};
    int status = options_parse(&usage, argc, argv, NULL);
    poses->capacity = capacity;
    if (status == OPTIONS_PROCEED && version)
        return puts(COMMAND " " ROOMD_VERSION) < 0 ? EXIT_FAILED : EXIT_DONE;
    return status == OPTIONS_PROCEED ? check_settings(settings) : status;
}

static bool place_poses(struct settings *settings, struct error *error)
{
    char usual[PATH_MAX];
    if (!settings->state && !user_state_folder(usual, error))
        return false;
    const char *folder = settings->state ? settings->state : usual;
    snprintf(settings->poses_path, sizeof settings->poses_path, "%s/" POSES_FILE, folder);
    settings->hints.poses.path = settings->poses_path;
    return folder_make(folder, 0750, error);
}

static bool bridge_open(struct bridge *bridge, struct settings *settings, struct error *error)
{
    const struct ros_node *node = &bridge->node;
    if ((settings->hints.pose_topic && !place_poses(settings, error)) ||
        !ros_node_open(&bridge->node, settings->namespace, error) ||
        !room_topics_open(&bridge->rooms, node, error) ||
        !diagnostics_open(&bridge->diagnostics, node, error))
        return false;
    bridge->images = images_new(node, &settings->images, &settings->address, error);
    if (!bridge->images)
        return false;
    bridge->hints =
        hint_relay_new(node, &settings->hints, &settings->address, bridge->images, error);
    if (!bridge->hints)
        return false;
    bridge->feed = feed_new(&settings->address, 1U << TOPIC_ROOM, error);
    return bridge->feed;
}

static void bridge_close(struct bridge *bridge)
{
    feed_free(bridge->feed);
    hint_relay_free(bridge->hints);
    images_free(bridge->images);
    ros_node_close(&bridge->node);
}

static void report_health(struct bridge *bridge, const struct feed_view *daemon)
{
    struct image_health images;
    struct pose_health poses;
    images_health(bridge->images, &images);
    hint_relay_health(bridge->hints, &poses);
    diagnostics_publish(&bridge->diagnostics, daemon, &images, &poses);
}

static void relay(struct bridge *bridge, int stop_fd)
{
    const struct feed_view *daemon = feed_view(bridge->feed);
    double report_due = clock_seconds(CLOCK_MONOTONIC) + DIAGNOSTICS_PERIOD;
    bool had_status = false;
    for (struct feed_message message; feed_next(bridge->feed, stop_fd, report_due, &message);) {
        if (message.fields && message.topic == TOPIC_ROOM)
            room_topics_classify(&bridge->rooms, bridge->images, message.fields);
        else if (message.fields)
            images_follow(bridge->images, message.fields);
        room_topics_latch(&bridge->rooms, field_text(daemon->room, "room"));

        double now = clock_seconds(CLOCK_MONOTONIC);
        if (now >= report_due || had_status != (daemon->status != NULL)) {
            report_health(bridge, daemon);
            report_due = now + DIAGNOSTICS_PERIOD;
            had_status = daemon->status;
        }
    }
}

/* Subscribers keep the last room that they heard, so take it back. */
static void say_farewell(struct bridge *bridge)
{
    room_topics_latch(&bridge->rooms, "");
    report_health(bridge, &(struct feed_view){.problem = {COMMAND " has stopped"}});
    dds_wait_for_acks(bridge->rooms.room, FAREWELL_TIMEOUT);
}

int main(int argc, char **argv)
{
    struct settings settings;
    int status = read_settings(&settings, argc, argv), stop_fd;
    if (status != OPTIONS_PROCEED)
        return status;
    struct bridge bridge = {0};
    struct error error;
    bool ok = stop_signals_catch(&stop_fd, &error) && bridge_open(&bridge, &settings, &error);
    if (ok) {
        relay(&bridge, stop_fd);
        say_farewell(&bridge);
    } else {
        log_line(LOG_ERR, error.message);
    }
    bridge_close(&bridge);
    return ok ? EXIT_DONE : EXIT_FAILED;
}
