#include "clients/ros2/node/domain.h"

#include "clients/ros2/node/network.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DOMAIN = 232 }; /* the last whose UDP ports exist */

#define DISCOVERY_SECONDS 3.0

/* Nodes that stay on localhost call the ports of the first participant indices, and are called at
 * theirs; a domain has 120. With several receiving threads, leaving would hang without a network.
 * The kernel cuts the buffer down to net.core.rmem_max. */
static const char COMMON[] = "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
                             "<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex></Discovery>"
                             "<Internal><MultipleReceiveThreads>false</MultipleReceiveThreads>"
                             "<SocketReceiveBufferSize max=\"32MiB\"/></Internal>";

/* Humble's nodes on localhost use the loopback interface, and Jazzy's the outer one. Without
 * multicast="true", loopback would turn multicast off for both. Static peers are called through
 * the interface of the highest priority, and that of loopback is 2. */
#define LOOPBACK_INTERFACE "<NetworkInterface address=\"127.0.0.1\" multicast=\"true\"/>"
#define OUTER_INTERFACE "<NetworkInterface autodetermine=\"true\" priority=\"3\"/>"

struct discovery {
    dds_domainid_t domain;
    enum reach_limit limit;
    struct in_addr peers[MAX_STATIC_PEERS];
    int peer_count;
};

bool ros_check(dds_return_t result, const char *doing, struct error *error)
{
    return result >= 0 || fail(error, "cannot %s: %s", doing, dds_strretcode(result));
}

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool read_domain(struct discovery *discovery, struct error *error)
{
    const char *text = environment("ROS_DOMAIN_ID");
    double number = 0;
    if (*text && (!number_parse(text, &number) || number < 0 || number > MAX_DOMAIN ||
                  number != (int)number))
        return fail(error, "ROS_DOMAIN_ID must be a whole number from 0 to %d, not '%s'",
                    MAX_DOMAIN, text);
    discovery->domain = (dds_domainid_t)number;
    return true;
}

/* A name may resolve only once the network is up, and then the domain is joined again. */
static void read_peers(struct discovery *discovery, struct error *problem)
{
    char *list = strdupa(environment("ROS_STATIC_PEERS")), *rest;
    for (char *host = strtok_r(list, "; ", &rest); host; host = strtok_r(NULL, "; ", &rest)) {
        struct addrinfo *found;
        int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
        if (status) {
            fail(problem, "ROS_STATIC_PEERS: %s: %s", host, gai_strerror(status));
            continue;
        }
        if (discovery->peer_count < MAX_STATIC_PEERS)
            discovery->peers[discovery->peer_count++] =
                ((struct sockaddr_in *)found->ai_addr)->sin_addr;
        else
            fail(problem, "ROS_STATIC_PEERS has more than %d hosts", MAX_STATIC_PEERS);
        freeaddrinfo(found);
    }
}

/* As in Jazzy, ROS_LOCALHOST_ONLY overrides the range and the peers. */
static bool read_range(struct discovery *discovery, struct error *problem, struct error *error)
{
    const char *range = environment("ROS_AUTOMATIC_DISCOVERY_RANGE");
    if (!strcmp(environment("ROS_LOCALHOST_ONLY"), "1")) {
        discovery->limit = SEND_LOCALLY;
    } else if (!strcmp(range, "OFF")) {
        discovery->limit = SEND_NOTHING;
        fail(problem, "ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so no node can hear the bridge");
    } else if (!*range || !strcmp(range, "SUBNET") || !strcmp(range, "LOCALHOST")) {
        discovery->limit = strcmp(range, "LOCALHOST") ? SEND_ANYWHERE : SEND_LOCALLY;
        read_peers(discovery, problem);
    } else if (strcmp(range, "SYSTEM_DEFAULT") != 0) {
        return fail(error,
                    "ROS_AUTOMATIC_DISCOVERY_RANGE must be SUBNET, LOCALHOST, OFF or "
                    "SYSTEM_DEFAULT, not '%s'",
                    range);
    }
    return true;
}

static void check_middleware(struct error *problem)
{
    const char *rmw = environment("RMW_IMPLEMENTATION");
    if (*rmw && !strstr(rmw, "dds") && !strstr(rmw, "rtps"))
        fail(problem, "nodes on RMW_IMPLEMENTATION=%s cannot hear the bridge, which speaks DDS",
             rmw);
    if (*environment("ROS_DISCOVERY_SERVER"))
        fail(problem, "nodes that use ROS_DISCOVERY_SERVER cannot hear the bridge: only Fast DDS "
                      "can join a discovery server");
    if (!strcmp(environment("ROS_SECURITY_ENABLE"), "true"))
        fail(problem, "the bridge does not read the keystore of ROS_SECURITY_ENABLE: set up its "
                      "security in CYCLONEDDS_URI, and unset that variable for it");
}

/* Cyclone DDS refuses an interface that is listed twice, so CYCLONEDDS_URI alone chooses them. */
static void write_configuration(FILE *xml, const struct discovery *discovery)
{
    const char *own = environment("CYCLONEDDS_URI");
    bool up = network_is_up();
    fprintf(xml, "%s<General><AllowMulticast>%s</AllowMulticast>", COMMON,
            up && discovery->limit == SEND_ANYWHERE ? "spdp" : "false");
    if (!*own)
        fprintf(xml, "<Interfaces>" LOOPBACK_INTERFACE "%s</Interfaces>",
                up ? OUTER_INTERFACE : "");
    fputs("</General><Discovery>", xml);
    /* It does not hear the multicast of a new node, so that node must soon hear it. */
    if (discovery->limit == SEND_LOCALLY && !discovery->peer_count)
        fputs("<SPDPInterval>1s</SPDPInterval>", xml);
    fputs("<Peers><Peer address=\"127.0.0.1\"/>", xml);
    for (int i = 0; i < discovery->peer_count; i++)
        fprintf(xml, "<Peer address=\"%s\"/>", inet_ntoa(discovery->peers[i]));
    fprintf(xml, "</Peers></Discovery>,%s", own);
}

bool ros_domain_join(struct ros_domain *domain, struct error *error)
{
    *domain = (struct ros_domain){.joined = clock_seconds(CLOCK_MONOTONIC)};
    struct discovery discovery = {0};
    if (!read_domain(&discovery, error) || !read_range(&discovery, &domain->problem, error))
        return false;
    check_middleware(&domain->problem);
    network_limit(discovery.limit, discovery.peers, discovery.peer_count);

    char *configuration;
    size_t size;
    FILE *xml = open_memstream(&configuration, &size);
    if (xml)
        write_configuration(xml, &discovery);
    if (!xml || fclose(xml))
        return fail(error, "out of memory");
    domain->entity = dds_create_domain(discovery.domain, configuration);
    free(configuration);
    if (!ros_check(domain->entity, "join the DDS domain", error))
        return false;

    /* ROS 2 takes only a participant that names an enclave for one of its own. */
    static const char enclave[] = "enclave=/;";
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, enclave, strlen(enclave));
    domain->participant = dds_create_participant(discovery.domain, qos, NULL);
    dds_delete_qos(qos);
    return ros_check(domain->participant, "create a DDS participant", error);
}

void ros_domain_leave(struct ros_domain *domain)
{
    if (domain->entity > 0)
        dds_delete(domain->entity);
}

bool ros_domain_check(const struct ros_domain *domain, struct error *problem)
{
    if (*domain->problem.message)
        return fail(problem, "%s", domain->problem.message);
    if (clock_seconds(CLOCK_MONOTONIC) < domain->joined + DISCOVERY_SECONDS)
        return true;
    void *samples[2] = {0}; /* one is our own */
    dds_sample_info_t infos[2];
    dds_entity_t reader =
        dds_create_reader(domain->participant, DDS_BUILTIN_TOPIC_DCPSPARTICIPANT, NULL, NULL);
    int count = dds_read(reader, samples, infos, 2, 2);
    if (count > 0)
        dds_return_loan(reader, samples, count);
    dds_delete(reader);
    return count == 2 || fail(problem, "no other ROS 2 node is heard: are ROS_DOMAIN_ID and the "
                                       "discovery settings the same, and is the middleware DDS?");
}
