#include "clients/ros2/hints.h"

#include "clients/ros2/subscription.h"
#include "core/base/thread.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { POSE_DEPTH = 256 }; /* poses that may arrive during one slow write */

struct hint_relay {
    struct images *images;
    struct feed *feed;
    dds_entity_t writer;
    struct pose_memory *memory; /* NULL without a pose topic */
    struct subscription *poses;
    struct thread thread;
    int stop_fd;
};

static void observe(struct hint_relay *relay, const ROS(std_msgs, Header) * header,
                    const ROS(geometry_msgs, Pose) * given, const double *covariance)
{
    struct pose pose = {
        .stamp = ros_time_nanoseconds(header->stamp),
        .position = {given->position.x, given->position.y, given->position.z},
        .orientation = {given->orientation.x, given->orientation.y, given->orientation.z,
                        given->orientation.w},
    };
    snprintf(pose.frame_id, sizeof pose.frame_id, "%s", header->frame_id);
    if (covariance)
        memcpy(pose.covariance, covariance, sizeof pose.covariance);
    pose_memory_observe(relay->memory, &pose);
}

static void pose_received(void *relay, const struct ros_type *type, const void *message)
{
    if (type == &ros_odometry) {
        const ROS(nav_msgs, Odometry) *odometry = message;
        observe(relay, &odometry->header, &odometry->pose.pose, odometry->pose.covariance);
    } else if (type == &ros_pose_with_covariance) {
        const ROS(geometry_msgs, PoseWithCovarianceStamped) *estimate = message;
        observe(relay, &estimate->header, &estimate->pose.pose, estimate->pose.covariance);
    } else {
        const ROS(geometry_msgs, PoseStamped) *plain = message;
        observe(relay, &plain->header, &plain->pose, NULL);
    }
}

static void pose_publisher_changed(void *context)
{
    struct hint_relay *relay = context;
    pose_memory_source_changed(relay->memory);
}

static struct keyframe_id read_id(const json_t *keyframe)
{
    struct keyframe_id id = {.frame = field_integer(keyframe, "frame")};
    snprintf(id.run, sizeof id.run, "%s", field_text(keyframe, "run"));
    return id;
}

static void follow_keyframe(struct pose_memory *memory, const json_t *fields)
{
    const char *event = field_text(fields, "event");
    const json_t *keyframe = json_object_get(fields, "keyframe");
    struct keyframe_id id = read_id(keyframe);
    if (!strcmp(event, "added"))
        pose_memory_add(memory, &id, field_stamp(keyframe, "stamp"));
    else if (!strcmp(event, "removed"))
        pose_memory_remove(memory, &id);
    else if (!strcmp(event, "cleared"))
        pose_memory_clear(memory);
}

static void write_pose(struct pose *pose, ROS(geometry_msgs, PoseWithCovarianceStamped) * message)
{
    const double *at = pose->position, *turn = pose->orientation;
    message->header = (ROS(std_msgs, Header)){ros_time(pose->stamp), pose->frame_id};
    message->pose.pose =
        (ROS(geometry_msgs, Pose)){{at[0], at[1], at[2]}, {turn[0], turn[1], turn[2], turn[3]}};
    memcpy(message->pose.covariance, pose->covariance, sizeof pose->covariance);
}

static void publish_hint(struct hint_relay *relay, const json_t *fields)
{
    const json_t *match = json_object_get(fields, "match");
    struct keyframe_id id = read_id(match);
    char frame_id[MAX_FRAME_ID_BYTES];
    struct stored_pose stored = {0};
    ROS(roomd_msgs, Hint)
    hint = {
        .header = images_header(relay->images, field_stamp(fields, "stamp"), frame_id),
        .run = (char *)field_text(fields, "run"),
        .frame = field_integer(fields, "frame"),
        .score = field_number(fields, "score"),
        .shift = field_number(fields, "shift"),
        .match_stamp = ros_time(field_stamp(match, "stamp")),
        .match_run = id.run,
        .match_frame = id.frame,
        .match_room = (char *)field_text(match, "room"),
        .map_name = stored.map,
    };
    if (relay->memory)
        hint.pose_status = pose_memory_recall(relay->memory, &id, hint.run, &stored);
    write_pose(&stored.pose, &hint.pose);
    dds_write(relay->writer, &hint);
}

static void *run(void *context)
{
    struct hint_relay *relay = context;
    for (struct feed_message message; feed_next(relay->feed, relay->stop_fd, INFINITY, &message);) {
        if (message.fields && message.topic == TOPIC_HINT)
            publish_hint(relay, message.fields);
        else if (message.fields && message.topic == TOPIC_KEYFRAME && relay->memory)
            follow_keyframe(relay->memory, message.fields);
    }
    return NULL;
}

static bool remember_poses(struct hint_relay *relay, const struct ros_node *node,
                           const struct hint_settings *settings, struct error *error)
{
    static const struct ros_type *const types[] = {&ros_odometry, &ros_pose_with_covariance,
                                                   &ros_pose_stamped, NULL};
    struct subscriber subscriber = {types, POSE_DEPTH, pose_received, pose_publisher_changed,
                                    relay};
    relay->memory = pose_memory_open(&settings->poses, error);
    if (relay->memory)
        relay->poses = subscription_new(node, settings->pose_topic, &subscriber, error);
    return relay->poses;
}

static bool start(struct hint_relay *relay, const struct ros_node *node,
                  const struct hint_settings *settings, const struct address *address,
                  struct error *error)
{
    relay->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (relay->stop_fd < 0)
        return fail(error, "cannot make a descriptor: %s", strerror(errno));
    if (!ros_advertise(node, "roomd/hint", &ros_hint, ROS_DEFAULT_QOS, &relay->writer, error) ||
        (settings->pose_topic && !remember_poses(relay, node, settings, error)))
        return false;
    relay->feed = feed_new(address, 1U << TOPIC_HINT | 1U << TOPIC_KEYFRAME, error);
    return relay->feed && thread_start(&relay->thread, "hints", run, relay, error);
}

struct hint_relay *hint_relay_new(const struct ros_node *node, const struct hint_settings *settings,
                                  const struct address *address, struct images *images,
                                  struct error *error)
{
    struct hint_relay *relay = allocate(1, sizeof *relay, error);
    if (!relay)
        return NULL;
    relay->images = images;
    if (start(relay, node, settings, address, error))
        return relay;
    hint_relay_free(relay);
    return NULL;
}

void hint_relay_free(struct hint_relay *relay)
{
    if (!relay)
        return;
    eventfd_write(relay->stop_fd, 1);
    thread_join(&relay->thread);
    close(relay->stop_fd);
    feed_free(relay->feed);
    subscription_free(relay->poses);
    pose_memory_free(relay->memory);
    free(relay);
}

void hint_relay_health(struct hint_relay *relay, struct pose_health *health)
{
    *health = (struct pose_health){0};
    if (!relay->memory)
        return;
    pose_memory_health(relay->memory, health);
    subscription_check(relay->poses, &health->problem);
}
