#include "clients/ros2/rooms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void publish_latched(struct room_topics *topics)
{
    dds_write(topics->room, &(ROS(std_msgs, String)){topics->latched});
}

bool room_topics_open(struct room_topics *topics, const struct ros_node *node, struct error *error)
{
    *topics = (struct room_topics){0};
    if (!ros_advertise(node, "roomd/classification", &ros_classification, ROS_DEFAULT_QOS,
                       &topics->classification, error) ||
        !ros_advertise(node, "roomd/room", &ros_string, ROS_LATCHED_QOS, &topics->room, error))
        return false;
    publish_latched(topics);
    return true;
}

static int by_falling_score(const void *left, const void *right)
{
    const ROS(vision_msgs, ObjectHypothesis) *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

/* Subscribers take the first result as the answer. So the named room leads, and a frame that
 * names none has no results. */
static uint32_t list_results(const json_t *room, ROS(vision_msgs, ObjectHypothesis) * results)
{
    const char *named = field_text(room, "room"), *name;
    if (!*named)
        return 0;
    uint32_t count = 1;
    json_t *scores = json_object_get(room, "scores"), *score;
    results[0].class_id = (char *)named;
    results[0].score = field_number(scores, named);
    json_object_foreach (scores, name, score) {
        if (count == MAX_ROOMS || !strcmp(name, named))
            continue;
        results[count].class_id = (char *)name;
        results[count++].score = json_number_value(score);
    }
    qsort(results + 1, count - 1, sizeof *results, by_falling_score);
    return count;
}

void room_topics_classify(struct room_topics *topics, struct images *images, const json_t *room)
{
    char frame_id[MAX_FRAME_ID_BYTES];
    ROS(vision_msgs, ObjectHypothesis) results[MAX_ROOMS];
    dds_write(topics->classification,
              &(ROS(vision_msgs, Classification)){
                  .header = images_header(images, field_stamp(room, "stamp"), frame_id),
                  .results = {._length = list_results(room, results), ._buffer = results}});
}

void room_topics_latch(struct room_topics *topics, const char *name)
{
    if (!strcmp(name, topics->latched))
        return;
    snprintf(topics->latched, sizeof topics->latched, "%s", name);
    publish_latched(topics);
}
