/* The sample is rmw_dds_common/ParticipantEntitiesInfo:
 *
 *     Gid participant;  sequence of { string namespace, name;  sequence of Gid readers, writers }
 *
 * A Gid is a GUID, padded to 24 bytes up to Humble and not from Iron on. Jazzy reads the long form
 * as a participant with no nodes, but Humble reads the short one as garbage. So the short one is
 * sent only while every reader announces a type hash, which came with Iron. */
#include "clients/ros2/node/graph.h"

#include "clients/ros2/node/types.h"
#include "clients/ros2/node/waiter.h"
#include "core/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_GID = 16, LONG_GID = 24, MAX_ENDPOINTS = 24, MAX_READERS_ASKED = 256 };

struct graph {
    dds_entity_t writer;
    const struct ros_names *names;
    struct waiter waiter;

    pthread_mutex_t lock; /* for the rest */
    size_t gid_size;
    struct {
        dds_entity_t entity;
        bool is_writer;
    } endpoints[MAX_ENDPOINTS];
    int count;
};

/* CDR, in this machine's byte order as Cyclone DDS announces it. */
struct cdr {
    ROS(rmw_dds_common, ParticipantEntitiesInfo) sample;
    size_t size;
};

_Static_assert(sizeof(ROS(rmw_dds_common, ParticipantEntitiesInfo)) >=
                   (MAX_ENDPOINTS + 1) * LONG_GID + 2 * MAX_ROS_NAME_BYTES + 5 * sizeof(uint32_t),
               "the longest announcement fits");

static void put(struct cdr *cdr, const void *bytes, size_t size)
{
    memcpy(cdr->sample.cdr + cdr->size, bytes, size);
    cdr->size += size;
}

static void put_count(struct cdr *cdr, uint32_t count)
{
    cdr->size = ROUND_UP(cdr->size, sizeof count);
    put(cdr, &count, sizeof count);
}

static void put_string(struct cdr *cdr, const char *text)
{
    put_count(cdr, strlen(text) + 1);
    put(cdr, text, strlen(text) + 1);
}

static void put_gid(struct cdr *cdr, const struct graph *graph, dds_entity_t entity)
{
    dds_guid_t guid = {0};
    dds_get_guid(entity, &guid);
    put(cdr, guid.v, sizeof guid.v);
    cdr->size += graph->gid_size - sizeof guid.v;
}

static void put_endpoints(struct cdr *cdr, const struct graph *graph, bool writers)
{
    uint32_t count = 0;
    for (int i = 0; i < graph->count; i++)
        count += graph->endpoints[i].is_writer == writers;
    put_count(cdr, count);
    for (int i = 0; i < graph->count; i++)
        if (graph->endpoints[i].is_writer == writers)
            put_gid(cdr, graph, graph->endpoints[i].entity);
}

static void announce(const struct graph *graph)
{
    struct cdr cdr = {0};
    put_gid(&cdr, graph, dds_get_participant(graph->writer));
    put_count(&cdr, 1);
    put_string(&cdr, *graph->names->namespace ? graph->names->namespace : "/");
    put_string(&cdr, graph->names->node);
    put_endpoints(&cdr, graph, false);
    put_endpoints(&cdr, graph, true);
    dds_write(graph->writer, &cdr.sample);
}

/* False for a reader that has just left. */
static bool lacks_type_hash(dds_entity_t writer, dds_instance_handle_t handle)
{
    dds_builtintopic_endpoint_t *reader = dds_get_matched_subscription_data(writer, handle);
    if (!reader)
        return false;
    void *user_data = NULL; /* Cyclone DDS ends it with a NUL */
    size_t size;
    dds_qget_userdata(reader->qos, &user_data, &size);
    bool lacks = !user_data || !strstr(user_data, "typehash=");
    dds_free(user_data);
    dds_builtintopic_free_endpoint(reader);
    return lacks;
}

static void readers_changed(void *context)
{
    struct graph *graph = context;
    dds_get_publication_matched_status(graph->writer, &(dds_publication_matched_status_t){0});
    dds_instance_handle_t readers[MAX_READERS_ASKED];
    int count = dds_get_matched_subscriptions(graph->writer, readers, MAX_READERS_ASKED);
    size_t gid_size = count > 0 ? SHORT_GID : LONG_GID;
    for (int i = 0; i < MIN(count, MAX_READERS_ASKED); i++)
        if (lacks_type_hash(graph->writer, readers[i]))
            gid_size = LONG_GID;

    pthread_mutex_lock(&graph->lock);
    if (gid_size != graph->gid_size) {
        graph->gid_size = gid_size;
        announce(graph);
    }
    pthread_mutex_unlock(&graph->lock);
}

struct graph *graph_new(dds_entity_t writer, const struct ros_names *names, struct error *error)
{
    struct graph *graph = allocate(1, sizeof *graph, error);
    if (!graph)
        return NULL;
    *graph = (struct graph){.writer = writer, .names = names, .gid_size = LONG_GID};
    pthread_mutex_init(&graph->lock, NULL);
    dds_set_status_mask(writer, DDS_PUBLICATION_MATCHED_STATUS);
    if (waiter_start(&graph->waiter, writer, readers_changed, graph, error))
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    waiter_stop(&graph->waiter);
    pthread_mutex_destroy(&graph->lock);
    free(graph);
}

void graph_add(struct graph *graph, dds_entity_t endpoint, bool is_writer)
{
    pthread_mutex_lock(&graph->lock);
    if (graph->count < MAX_ENDPOINTS) {
        graph->endpoints[graph->count].entity = endpoint;
        graph->endpoints[graph->count++].is_writer = is_writer;
    }
    announce(graph);
    pthread_mutex_unlock(&graph->lock);
}

void graph_remove(struct graph *graph, dds_entity_t endpoint)
{
    pthread_mutex_lock(&graph->lock);
    for (int i = 0; i < graph->count; i++)
        if (graph->endpoints[i].entity == endpoint)
            graph->endpoints[i] = graph->endpoints[--graph->count];
    announce(graph);
    pthread_mutex_unlock(&graph->lock);
}
