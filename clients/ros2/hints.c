#include "clients/ros2/hints.h"

#include "clients/ros2/geometry.h"

#include <string.h>

/* As in roomd_msgs/Hint. */
enum pose_status { POSE_NONE, POSE_KNOWN, POSE_OTHER_MAP, POSE_EARLIER_RUN };

bool hint_topics_open(struct hint_topics *topics, const struct ros_node *node,
                      const char *map_frame, struct error *error)
{
    topics->map_frame = map_frame;
    return ros_advertise(node, "roomd/hint", &ros_hint, ROS_DEFAULT_QOS, &topics->hints, error) &&
           ros_advertise(node, "roomd/loop_closure", &ros_loop_closure, ROS_DEFAULT_QOS,
                         &topics->loop_closures, error);
}

static enum pose_status give(ROS(roomd_msgs, Hint) * hint, const json_t *pose, const char *frame_id)
{
    struct uncertain_pose given;
    pose_from_json(pose, &given);
    hint->map_name = (char *)field_text(pose, "map");
    hint->pose.header = (ROS(std_msgs, Header)){hint->match_stamp, (char *)frame_id};
    hint->pose.pose = pose_to_ros(&given);
    return POSE_KNOWN;
}

/* Only a named map keeps its origin when the pose's source, or the daemon, starts again. */
static enum pose_status add_pose(const struct hint_topics *topics, ROS(roomd_msgs, Hint) * hint,
                                 const json_t *match, const struct robot_view *robot)
{
    const json_t *pose = json_object_get(match, "pose");
    const json_t *odometry = json_object_get(match, "odometry");
    bool same_origin = robot->kind != NO_POSE && !strcmp(hint->run, hint->match_run) &&
                       ros_time_nanoseconds(hint->match_stamp) >= robot->since;
    if (json_is_object(pose)) {
        if (strcmp(field_text(pose, "map"), robot->map) != 0)
            return POSE_OTHER_MAP;
        return *robot->map || same_origin ? give(hint, pose, topics->map_frame) : POSE_EARLIER_RUN;
    }
    if (robot->kind != POSE_IN_ODOMETRY)
        return POSE_NONE;
    return same_origin && json_is_object(odometry) ? give(hint, odometry, robot->frame_id)
                                                   : POSE_EARLIER_RUN;
}

void hint_topics_publish(const struct hint_topics *topics, struct images *images,
                         const json_t *fields, const struct robot_view *robot)
{
    const json_t *match = json_object_get(fields, "match");
    char frame_id[MAX_FRAME_ID_BYTES];
    ROS(roomd_msgs, Hint)
    hint = {
        .header = images_header(images, field_stamp(fields, "stamp"), frame_id),
        .run = (char *)field_text(fields, "run"),
        .frame = field_integer(fields, "frame"),
        .score = field_number(fields, "score"),
        .shift = field_number(fields, "shift"),
        .match_stamp = ros_time(field_stamp(match, "stamp")),
        .match_run = (char *)field_text(match, "run"),
        .match_frame = field_integer(match, "frame"),
        .match_room = (char *)field_text(match, "room"),
        .map_name = "",
        .pose.header.frame_id = "",
    };
    hint.pose_status = add_pose(topics, &hint, match, robot);
    dds_write(topics->hints, &hint);

    struct uncertain_pose relative;
    if (pose_from_json(json_object_get(fields, "relative"), &relative))
        dds_write(topics->loop_closures,
                  &(ROS(roomd_msgs, LoopClosure)){hint.header, hint.run, hint.frame, hint.score,
                                                  hint.match_stamp, hint.match_run,
                                                  hint.match_frame, pose_to_ros(&relative)});
}
