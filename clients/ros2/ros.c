/* The conventions are those of rmw_cyclonedds and rmw_fastrtps. */
#include "clients/ros2/ros.h"

#include "core/base/numbers.h"
#include "wire/message.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TYPE(variable, package, name, hash)                                                        \
    const struct ros_type variable = {&package##_msg_dds__##name##__desc, hash}

TYPE(ros_string, std_msgs, String,
     "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18");
TYPE(ros_classification, vision_msgs, Classification,
     "f74db28d0eaef3afb78f48bf2161cd709a1383a0309d3454383b25be11345143");
TYPE(ros_diagnostic_array, diagnostic_msgs, DiagnosticArray,
     "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e");
TYPE(ros_hint, roomd_msgs, Hint,
     "767291786e4d664df9e852ff61d1089fce85a67c1464e17edd80c4aee3a1bcfe");
TYPE(ros_image, sensor_msgs, Image,
     "d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47");
TYPE(ros_compressed_image, sensor_msgs, CompressedImage,
     "15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a");
TYPE(ros_odometry, nav_msgs, Odometry,
     "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0");
TYPE(ros_pose_stamped, geometry_msgs, PoseStamped,
     "10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8");
TYPE(ros_pose_with_covariance, geometry_msgs, PoseWithCovarianceStamped,
     "26432f9803e43727d3c8f668d1fdb3c630f548af631e2f4e31382371bfea3b6e");

enum { MAX_DOMAIN = 232 }; /* the last whose UDP ports exist */

static const char LOCALHOST_ONLY[] =
    "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
    "<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>"
    "<Peers><Peer address=\"127.0.0.1\"/></Peers></Discovery>,";

bool ros_check(dds_return_t result, const char *doing, struct error *error)
{
    return result >= 0 || fail(error, "cannot %s: %s", doing, dds_strretcode(result));
}

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool read_domain(dds_domainid_t *domain, struct error *error)
{
    const char *text = environment("ROS_DOMAIN_ID");
    double number = 0;
    if (*text && (!number_parse(text, &number) || number < 0 || number > MAX_DOMAIN ||
                  number != (int)number))
        return fail(error, "ROS_DOMAIN_ID must be a whole number from 0 to %d, not '%s'",
                    MAX_DOMAIN, text);
    *domain = (dds_domainid_t)number;
    return true;
}

static bool stays_on_localhost(void)
{
    const char *range = environment("ROS_AUTOMATIC_DISCOVERY_RANGE");
    return !strcmp(environment("ROS_LOCALHOST_ONLY"), "1") || !strcmp(range, "LOCALHOST") ||
           !strcmp(range, "OFF");
}

/* Each part follows a slash, and holds letters, digits and underscores, but no digit first. */
static bool is_absolute_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == '/' ? !isalpha((uint8_t)at[1]) && at[1] != '_'
                       : !isalnum((uint8_t)*at) && *at != '_')
            return false;
    return *name == '/';
}

static bool resolve(const char *base, const char *name, char whole[MAX_ROS_NAME_BYTES],
                    struct error *error)
{
    bool absolute = *name == '/';
    if (snprintf(whole, MAX_ROS_NAME_BYTES, "%s/%s", absolute ? "" : base, name + absolute) >=
        MAX_ROS_NAME_BYTES)
        return fail(error, "the ROS name '%s' is longer than %d bytes", name,
                    MAX_ROS_NAME_BYTES - 1);
    return is_absolute_name(whole) ||
           fail(error,
                "'%s' is no ROS name: between its slashes come letters, digits and underscores, "
                "and no digit first",
                name);
}

bool ros_topic_resolve(const struct ros_node *node, const char *name, struct ros_topic *topic,
                       struct error *error)
{
    if (!resolve(node->namespace, name, topic->name, error))
        return false;
    snprintf(topic->dds_name, sizeof topic->dds_name, "rt%s", topic->name);
    return true;
}

bool ros_node_open(struct ros_node *node, const char *namespace, struct error *error)
{
    *node = (struct ros_node){0};
    dds_domainid_t domain = 0;
    bool is_root = !*namespace || !strcmp(namespace, "/");
    if (!read_domain(&domain, error) ||
        (!is_root && !resolve("", namespace, node->namespace, error)))
        return false;

    char *configuration;
    if (asprintf(&configuration, "%s%s", stays_on_localhost() ? LOCALHOST_ONLY : "",
                 environment("CYCLONEDDS_URI")) < 0)
        return fail(error, "out of memory");
    node->domain = dds_create_domain(domain, configuration);
    free(configuration);
    if (!ros_check(node->domain, "join the DDS domain", error))
        return false;
    node->participant = dds_create_participant(domain, NULL, NULL);
    return ros_check(node->participant, "create a DDS participant", error);
}

void ros_node_close(struct ros_node *node)
{
    if (node->domain > 0)
        dds_delete(node->domain);
}

static dds_qos_t *qos_new(struct ros_qos profile, const struct ros_type *type)
{
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(
        qos, profile.reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, profile.depth);
    dds_qset_durability(qos,
                        profile.latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_writer_data_lifecycle(qos, false);
    char user_data[128];
    int size = snprintf(user_data, sizeof user_data, "typehash=RIHS01_%s;", type->hash);
    dds_qset_userdata(qos, user_data, size);
    return qos;
}

typedef dds_entity_t endpoint_maker(dds_entity_t participant, dds_entity_t topic,
                                    const dds_qos_t *qos, const dds_listener_t *listener);

static bool make_endpoint(endpoint_maker *make, const struct ros_node *node, const char *name,
                          const struct ros_type *type, struct ros_qos profile,
                          dds_entity_t *endpoint, struct error *error)
{
    struct ros_topic topic;
    if (!ros_topic_resolve(node, name, &topic, error))
        return false;
    dds_entity_t dds_topic =
        dds_create_topic(node->participant, type->descriptor, topic.dds_name, NULL, NULL);
    dds_qos_t *qos = qos_new(profile, type);
    *endpoint = dds_topic < 0 ? dds_topic : make(node->participant, dds_topic, qos, NULL);
    dds_delete_qos(qos);
    return *endpoint > 0 || fail(error, "cannot use %s: %s", topic.name, dds_strretcode(*endpoint));
}

bool ros_advertise(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *writer, struct error *error)
{
    return make_endpoint(dds_create_writer, node, name, type, qos, writer, error);
}

bool ros_subscribe(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *reader, struct error *error)
{
    return make_endpoint(dds_create_reader, node, name, type, qos, reader, error);
}

ROS(builtin_interfaces, Time) ros_time(int64_t nanoseconds)
{
    struct timespec time = stamp_split(nanoseconds);
    return (ROS(builtin_interfaces, Time)){time.tv_sec, time.tv_nsec};
}
