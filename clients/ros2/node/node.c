/* The conventions are those of rmw_cyclonedds and rmw_fastrtps. */
#include "clients/ros2/node/node.h"

#include <stdio.h>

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

static bool make_endpoint(endpoint_maker *make, const struct ros_node *node,
                          const struct ros_topic *topic, const struct ros_type *type,
                          struct ros_qos profile, dds_entity_t *endpoint, struct error *error)
{
    dds_entity_t participant = node->domain.participant;
    dds_entity_t dds_topic =
        dds_create_topic(participant, type->descriptor, topic->dds_name, NULL, NULL);
    dds_qos_t *qos = qos_new(profile, type);
    *endpoint = dds_topic < 0 ? dds_topic : make(participant, dds_topic, qos, NULL);
    dds_delete_qos(qos);
    if (*endpoint < 0)
        return fail(error, "cannot use %s: %s", topic->name, dds_strretcode(*endpoint));
    if (node->graph)
        graph_add(node->graph, *endpoint, make == dds_create_writer);
    return true;
}

bool ros_node_open(struct ros_node *node, const struct ros_names *names, struct error *error)
{
    static const struct ros_topic topic = {GRAPH_TOPIC, GRAPH_TOPIC};
    *node = (struct ros_node){.names = names};
    dds_entity_t writer;
    if (ros_domain_join(&node->domain, error) &&
        make_endpoint(dds_create_writer, node, &topic, &ros_graph, ROS_LATCHED_QOS, &writer, error))
        node->graph = graph_new(writer, names, error);
    return node->graph;
}

void ros_node_close(struct ros_node *node)
{
    graph_free(node->graph);
    ros_domain_leave(&node->domain);
}

bool ros_advertise(const struct ros_node *node, const char *name, const struct ros_type *type,
                   struct ros_qos qos, dds_entity_t *writer, struct error *error)
{
    struct ros_topic topic;
    return ros_names_resolve(node->names, name, &topic, error) &&
           make_endpoint(dds_create_writer, node, &topic, type, qos, writer, error);
}

bool ros_subscribe(const struct ros_node *node, const struct ros_topic *topic,
                   const struct ros_type *type, struct ros_qos qos, dds_entity_t *reader,
                   struct error *error)
{
    return make_endpoint(dds_create_reader, node, topic, type, qos, reader, error);
}

void ros_withdraw(const struct ros_node *node, dds_entity_t *endpoint)
{
    if (*endpoint > 0) {
        dds_entity_t topic = dds_get_topic(*endpoint);
        graph_remove(node->graph, *endpoint);
        dds_delete(*endpoint);
        dds_delete(topic);
    }
    *endpoint = 0;
}
