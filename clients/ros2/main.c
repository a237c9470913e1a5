/* roomd-ros2: the bridge between roomd and ROS 2. This thread relays what the daemon publishes;
 * each input has a thread of its own. */
#include "clients/ros2/diagnostics.h"
#include "clients/ros2/hints.h"
#include "clients/ros2/markers.h"
#include "clients/ros2/node/clock.h"
#include "clients/ros2/node/network.h"
#include "clients/ros2/rooms.h"
#include "clients/ros2/settings.h"
#include "core/base/file.h"
#include "core/base/options.h"
#include "wire/folders.h"
#include "wire/log.h"
#include "wire/stop_signals.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REPORT_PERIOD 1.0
#define RETRY_MILLISECONDS 1000
#define FAREWELL_TIMEOUT DDS_MSECS(200)

/* All that is made afresh when the machine's address changes: Cyclone DDS reads it only once. */
struct session {
    struct ros_node node;
    struct ros_clock clock;
    struct images *images;
    struct robot *robot;
    struct room_topics rooms;
    struct hint_topics hints;
    struct location_topics location;
    struct markers markers;
    struct diagnostics diagnostics;
};

struct bridge {
    struct bridge_settings settings;
    int stop_fd;
    struct feed *feed;
    struct sender *sender;
    struct seeding seeding;
    struct session session;
};

static bool session_open(struct bridge *bridge, struct error *error)
{
    struct bridge_settings *settings = &bridge->settings;
    struct session *session = &bridge->session;
    const struct ros_node *node = &session->node;
    const char *map_frame = settings->robot.map_frame;
    if (!ros_node_open(&session->node, &settings->names, error) ||
        !ros_clock_open(&session->clock, node, settings->use_sim_time, error) ||
        !room_topics_open(&session->rooms, node, error) ||
        !hint_topics_open(&session->hints, node, map_frame, error) ||
        !location_topics_open(&session->location, node, map_frame,
                              settings->seed ? &bridge->seeding : NULL, error) ||
        !markers_open(&session->markers, node, &settings->address, map_frame, error) ||
        !diagnostics_open(&session->diagnostics, node, error))
        return false;
    session->robot = robot_new(node, &settings->robot, bridge->sender, error);
    if (session->robot)
        session->images = images_new(node, &settings->images, &settings->address, error);
    return session->images;
}

static void session_close(struct session *session)
{
    images_free(session->images);
    robot_free(session->robot);
    markers_close(&session->markers);
    ros_clock_close(&session->clock);
    ros_node_close(&session->node);
    *session = (struct session){0};
}

static void report_health(struct session *session, const struct feed_view *daemon)
{
    struct bridge_health health = {.seeds = session->location.seeds};
    struct error *problem = &health.problem;
    robot_view(session->robot, &health.robot);
    images_health(session->images, &health.images);
    health.unheard = !ros_domain_check(&session->node.domain, problem);
    if (!health.unheard && *health.images.problem.message)
        *problem = health.images.problem;
    else if (!health.unheard && subscription_check(session->clock.subscription, problem) &&
             robot_check(session->robot, problem))
        *problem = session->location.problem;
    diagnostics_publish(&session->diagnostics, ros_clock_now(&session->clock), daemon, &health);
}

static void translate(struct session *session, const struct feed_view *daemon,
                      const struct feed_message *message)
{
    if (message->topic == TOPIC_ROOM) {
        room_topics_classify(&session->rooms, session->images, message->fields);
        return;
    }
    struct robot_view robot;
    robot_view(session->robot, &robot);
    if (message->topic == TOPIC_POSE) {
        location_topics_publish(&session->location, daemon, message, &robot);
    } else if (message->topic == TOPIC_HINT) {
        hint_topics_publish(&session->hints, session->images, message->fields, &robot);
    } else {
        images_follow(session->images, message->fields);
        markers_follow(&session->markers, message->fields,
                       *robot.map ? robot.map : session->location.map_name);
    }
}

/* False at a stop signal; true when the machine has a new address. While it has none, the session
 * goes on: only the sockets that it has can reach the nodes that knew the old one. */
static bool relay(struct bridge *bridge)
{
    struct session *session = &bridge->session;
    const struct feed_view *daemon = feed_view(bridge->feed);
    double report_due = clock_seconds(CLOCK_MONOTONIC) + REPORT_PERIOD;
    bool had_status = false;
    for (struct feed_message message;
         feed_next(bridge->feed, bridge->stop_fd, report_due, &message);) {
        bool has_status = daemon->status;
        sender_follow(bridge->sender);
        if (has_status && !had_status)
            robot_greet_daemon(session->robot);
        if (message.fields)
            translate(session, daemon, &message);
        room_topics_latch(&session->rooms, field_text(daemon->room, "room"));
        location_topics_expire(&session->location);

        double now = clock_seconds(CLOCK_MONOTONIC);
        if (now >= report_due || had_status != has_status) {
            if (network_refresh() && network_is_up())
                return true;
            report_health(session, daemon);
            report_due = now + REPORT_PERIOD;
            had_status = has_status;
        }
    }
    return false;
}

/* Subscribers keep the last room that they heard, so take it back. */
static void say_farewell(struct session *session)
{
    room_topics_latch(&session->rooms, "");
    report_health(session, &(struct feed_view){.problem = {"roomd-ros2 has stopped"}});
    dds_wait_for_acks(session->rooms.room, FAREWELL_TIMEOUT);
}

/* The daemon takes the file over by itself if it is in the daemon's own state folder. */
static void point_out_old_poses(const char *folder)
{
    char usual[PATH_MAX], path[PATH_MAX];
    struct error ignored;
    if ((folder || user_state_folder(usual, &ignored)) &&
        path_join(path, folder ? folder : usual, "poses.sqlite", &ignored) && !access(path, F_OK))
        log_format(LOG_WARNING,
                   "the poses in %s are not in use: move that file into roomd's state folder, "
                   "beside places.db, and restart roomd",
                   path);
}

/* The address may be gone again already. False at a stop signal. */
static bool rejoin(struct bridge *bridge)
{
    log_line(LOG_NOTICE, "this machine's address has changed: joining ROS 2 again");
    struct error error;
    for (session_close(&bridge->session); !session_open(bridge, &error); network_refresh()) {
        log_line(LOG_WARNING, error.message);
        session_close(&bridge->session);
        if (poll(&(struct pollfd){.fd = bridge->stop_fd, .events = POLLIN}, 1, RETRY_MILLISECONDS))
            return false;
    }
    return true;
}

static bool run(struct bridge *bridge, struct error *error)
{
    point_out_old_poses(bridge->settings.state);
    if (!stop_signals_catch(&bridge->stop_fd, error))
        return false;
    bridge->feed = feed_new(&bridge->settings.address,
                            1U << TOPIC_ROOM | 1U << TOPIC_POSE | 1U << TOPIC_HINT, error);
    bridge->sender = bridge->feed ? sender_new(bridge->feed, error) : NULL;
    network_refresh();
    if (!bridge->sender || !session_open(bridge, error))
        return false;
    while (relay(bridge))
        if (!rejoin(bridge))
            return true;
    say_farewell(&bridge->session);
    return true;
}

int main(int argc, char **argv)
{
    static struct bridge bridge;
    struct error error;
    int status = bridge_settings_read(&bridge.settings, argc, argv);
    if (status == OPTIONS_PROCEED) {
        status = run(&bridge, &error) ? EXIT_DONE : EXIT_FAILED;
        if (status == EXIT_FAILED)
            log_line(LOG_ERR, error.message);
    }
    session_close(&bridge.session);
    sender_free(bridge.sender);
    feed_free(bridge.feed);
    bridge_settings_release(&bridge.settings);
    return status;
}
