#include "clients/ros2/robot.h"

#include "clients/ros2/node/subscription.h"
#include "clients/ros2/transforms.h"
#include "core/tour/names.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum input { ODOMETRY, POSE, MAP, TF, TF_STATIC, INPUT_COUNT };
enum { DEPTH = 100 }; /* as tf2's listener has it */

/* /tf has no covariance, and AMCL goes on publishing there when it is lost. */
#define USUAL_COVARIANCE_TOPIC "amcl_pose"

struct robot {
    struct sender *sender;
    struct subscription *inputs[INPUT_COUNT];

    pthread_mutex_t lock; /* for the rest */
    struct robot_settings *settings;
    struct transforms *transforms;
    double tf_covariance[3][3];
    struct robot_view view;
    struct error problems[READING_KIND_COUNT]; /* of the last reading of each kind */
};

static bool forward(struct robot *robot, const struct reading *reading)
{
    struct error *problem = &robot->problems[reading->kind];
    *problem->message = '\0';
    if (!sender_send(robot->sender, reading, problem))
        return false;
    robot->view.odometry_forwarded += reading->kind == READING_ODOMETRY;
    robot->view.poses_forwarded += reading->kind == READING_POSE;
    return true;
}

static void forward_map(struct robot *robot, int64_t stamp)
{
    struct reading reading = {.kind = READING_MAP, .stamp = stamp};
    memcpy(reading.map, robot->settings->map, sizeof reading.map);
    forward(robot, &reading);
}

static bool awaits_map_name(const struct robot_settings *settings)
{
    return settings->map_topic && !settings->has_map;
}

/* AMCL publishes nothing at rest, so its latched pose is all that there is. */
static void forward_latched_pose(struct robot *robot)
{
    const struct robot_view *view = &robot->view;
    if (view->kind == POSE_IN_MAP && view->latched && !awaits_map_name(robot->settings))
        forward(robot,
                &(struct reading){.kind = READING_POSE, .stamp = view->stamp, .pose = view->pose});
}

/* Returns the name of its frame. */
static const char *read_pose(const struct delivery *delivery, struct reading *reading)
{
    const ROS(std_msgs, Header) *header = delivery->message; /* first in all three */
    reading->stamp = ros_time_nanoseconds(header->stamp);
    if (delivery->type == &ros_pose_stamped) {
        const ROS(geometry_msgs, PoseStamped) *plain = delivery->message;
        reading->pose.mean = pose_from_ros(&plain->pose);
    } else {
        const ROS(nav_msgs, Odometry) *odometry = delivery->message;
        const ROS(geometry_msgs, PoseWithCovarianceStamped) *estimate = delivery->message;
        const ROS(geometry_msgs, PoseWithCovariance) *pose =
            delivery->type == &ros_odometry ? &odometry->pose : &estimate->pose;
        reading->pose.mean = pose_from_ros(&pose->pose);
        covariance_from_ros(pose->covariance, reading->pose.covariance);
    }
    return frame_name(header->frame_id);
}

static void odometry_received(void *context, const struct delivery *delivery)
{
    struct robot *robot = context;
    struct reading reading = {.kind = READING_ODOMETRY};
    read_pose(delivery, &reading);
    pthread_mutex_lock(&robot->lock);
    forward(robot, &reading);
    pthread_mutex_unlock(&robot->lock);
}

/* A pose in any frame but the map's may start anywhere next time, so it is odometry. */
static void take_pose(struct robot *robot, struct reading *reading, const char *frame, bool latched)
{
    const struct robot_settings *settings = robot->settings;
    struct robot_view *view = &robot->view;
    bool in_map = !strcmp(frame, frame_name(settings->map_frame));
    reading->kind = in_map ? READING_POSE : READING_ODOMETRY;
    if (!in_map && settings->odometry_topic) {
        fail(&robot->problems[READING_POSE], "poses are in the frame '%s', but --map-frame is '%s'",
             frame, settings->map_frame);
        return;
    }
    bool waits = in_map && awaits_map_name(settings);
    if (!waits && !forward(robot, reading))
        return;
    if (view->kind == NO_POSE || reading->stamp < view->stamp || strcmp(frame, view->frame_id) != 0)
        view->since = reading->stamp;
    view->kind = in_map ? POSE_IN_MAP : POSE_IN_ODOMETRY;
    snprintf(view->frame_id, sizeof view->frame_id, "%s", frame);
    view->pose = reading->pose;
    view->stamp = reading->stamp;
    view->latched = latched;
}

static void pose_received(void *context, const struct delivery *delivery)
{
    struct robot *robot = context;
    struct reading reading = {0};
    const char *frame = read_pose(delivery, &reading);
    pthread_mutex_lock(&robot->lock);
    if (robot->settings->tf)
        memcpy(robot->tf_covariance, reading.pose.covariance, sizeof robot->tf_covariance);
    else
        take_pose(robot, &reading, frame, delivery->qos.latched);
    pthread_mutex_unlock(&robot->lock);
}

static void pose_publisher_changed(void *context)
{
    struct robot *robot = context;
    pthread_mutex_lock(&robot->lock);
    robot->view.kind = NO_POSE;
    pthread_mutex_unlock(&robot->lock);
}

static void take_transforms(struct robot *robot, const struct delivery *delivery, bool is_static)
{
    const ROS(tf2_msgs, TFMessage) *message = delivery->message;
    struct reading reading = {0};
    pthread_mutex_lock(&robot->lock);
    for (uint32_t i = 0; i < message->transforms._length; i++)
        transforms_add(robot->transforms, &message->transforms._buffer[i], is_static);
    memcpy(reading.pose.covariance, robot->tf_covariance, sizeof robot->tf_covariance);
    if (!transforms_pose(robot->transforms, &reading.pose.mean, &reading.stamp))
        robot->view.kind = NO_POSE;
    else if (reading.stamp != robot->view.stamp)
        take_pose(robot, &reading, frame_name(robot->settings->map_frame), false);
    pthread_mutex_unlock(&robot->lock);
}

static void tf_received(void *robot, const struct delivery *delivery)
{
    take_transforms(robot, delivery, false);
}

static void static_tf_received(void *robot, const struct delivery *delivery)
{
    take_transforms(robot, delivery, true);
}

/* The name has no stamp. It takes that of the last pose, which is on the frames' clock. */
static void map_received(void *context, const struct delivery *delivery)
{
    struct robot *robot = context;
    struct robot_settings *settings = robot->settings;
    const ROS(std_msgs, String) *message = delivery->message;
    char name[sizeof settings->map];
    pthread_mutex_lock(&robot->lock);
    if (map_name_clean(message->data, name, &robot->problems[READING_MAP])) {
        bool is_first = !settings->has_map;
        if (!is_first && strcmp(name, settings->map) != 0)
            robot->view.kind = NO_POSE;
        snprintf(settings->map, sizeof settings->map, "%s", name);
        settings->has_map = true;
        forward_map(robot, robot->view.stamp);
        if (is_first)
            forward_latched_pose(robot);
    }
    pthread_mutex_unlock(&robot->lock);
}

static bool start(struct robot *robot, const struct ros_node *node, struct error *error)
{
    static const struct ros_type *const poses[] = {&ros_odometry, &ros_pose_with_covariance,
                                                   &ros_pose_stamped, NULL};
    static const struct ros_type *const strings[] = {&ros_string, NULL};
    static const struct ros_type *const transforms[] = {&ros_transforms, NULL};
    const struct robot_settings *settings = robot->settings;
    bool tf = settings->tf;
    const struct {
        const char *topic;
        struct subscriber subscriber;
    } inputs[INPUT_COUNT] = {
        [ODOMETRY] = {settings->odometry_topic, {poses, DEPTH, odometry_received, NULL, robot}},
        [POSE] = {settings->pose_topic || !tf ? settings->pose_topic : USUAL_COVARIANCE_TOPIC,
                  {poses, DEPTH, pose_received, pose_publisher_changed, robot}},
        [MAP] = {settings->map_topic, {strings, 1, map_received, NULL, robot}},
        [TF] = {tf ? "/tf" : NULL, {transforms, DEPTH, tf_received, NULL, robot}},
        [TF_STATIC] = {tf ? "/tf_static" : NULL,
                       {transforms, DEPTH, static_tf_received, NULL, robot}},
    };
    if (settings->has_map)
        forward_map(robot, 0);
    robot->transforms = transforms_new(settings->map_frame, settings->base_frame, error);
    for (int i = 0; robot->transforms && i < INPUT_COUNT; i++) {
        if (!inputs[i].topic)
            continue;
        robot->inputs[i] = subscription_new(node, inputs[i].topic, &inputs[i].subscriber, error);
        if (!robot->inputs[i])
            return false;
    }
    return robot->transforms;
}

struct robot *robot_new(const struct ros_node *node, struct robot_settings *settings,
                        struct sender *sender, struct error *error)
{
    struct robot *robot = allocate(1, sizeof *robot, error);
    if (!robot)
        return NULL;
    robot->settings = settings;
    robot->sender = sender;
    pthread_mutex_init(&robot->lock, NULL);
    if (start(robot, node, error))
        return robot;
    robot_free(robot);
    return NULL;
}

void robot_free(struct robot *robot)
{
    if (!robot)
        return;
    for (int i = 0; i < INPUT_COUNT; i++)
        subscription_free(robot->inputs[i]);
    transforms_free(robot->transforms);
    pthread_mutex_destroy(&robot->lock);
    free(robot);
}

void robot_greet_daemon(struct robot *robot)
{
    pthread_mutex_lock(&robot->lock);
    forward_latched_pose(robot);
    pthread_mutex_unlock(&robot->lock);
}

void robot_view(struct robot *robot, struct robot_view *view)
{
    pthread_mutex_lock(&robot->lock);
    *view = robot->view;
    view->base_is_missing = robot->settings->tf && !transforms_name_base(robot->transforms);
    memcpy(view->map, robot->settings->map, sizeof view->map);
    pthread_mutex_unlock(&robot->lock);
}

bool robot_check(struct robot *robot, struct error *problem)
{
    const struct robot_settings *settings = robot->settings;
    bool ok = subscription_check(robot->inputs[ODOMETRY], problem) &&
              (!settings->pose_topic || subscription_check(robot->inputs[POSE], problem)) &&
              subscription_check(robot->inputs[TF], problem);
    pthread_mutex_lock(&robot->lock);
    for (int kind = 0; ok && kind < READING_KIND_COUNT; kind++)
        if (*robot->problems[kind].message)
            ok = fail(problem, "%s", robot->problems[kind].message);
    if (ok && awaits_map_name(settings))
        ok = fail(problem, "poses wait for the map's name on %s", settings->map_topic);
    if (ok && settings->tf && robot->view.kind == NO_POSE)
        ok = fail(problem, "/tf has no recent transforms from '%s' to '%s'", settings->map_frame,
                  settings->base_frame);
    pthread_mutex_unlock(&robot->lock);
    return ok;
}
