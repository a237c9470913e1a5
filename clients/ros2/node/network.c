#include "clients/ros2/node/network.h"

#include "core/base/numbers.h"

#include <ifaddrs.h>
#include <linux/sock_diag.h>
#include <net/if.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_DESCRIPTOR = 128 }; /* the bridge opens some 40 */

struct addresses {
    struct in_addr items[MAX_STATIC_PEERS];
    int count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum reach_limit reach_limit;
static struct addresses static_peers, present, ever_had;

static bool holds(const struct addresses *addresses, struct in_addr address)
{
    for (int i = 0; i < addresses->count; i++)
        if (addresses->items[i].s_addr == address.s_addr)
            return true;
    return false;
}

/* When full, the oldest makes room. */
static void add(struct addresses *addresses, struct in_addr address)
{
    if (holds(addresses, address))
        return;
    if (addresses->count == COUNT_OF(addresses->items))
        memmove(addresses->items, addresses->items + 1, --addresses->count * sizeof address);
    addresses->items[addresses->count++] = address;
}

void network_limit(enum reach_limit limit, const struct in_addr *peers, int peer_count)
{
    pthread_mutex_lock(&lock);
    reach_limit = limit;
    static_peers.count = 0;
    for (int i = 0; i < peer_count; i++)
        add(&static_peers, peers[i]);
    pthread_mutex_unlock(&lock);
}

bool network_refresh(void)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces))
        return false;
    struct addresses found = {0};
    for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next)
        if (at->ifa_addr && at->ifa_addr->sa_family == AF_INET &&
            (at->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
            add(&found, ((const struct sockaddr_in *)at->ifa_addr)->sin_addr);
    freeifaddrs(interfaces);

    pthread_mutex_lock(&lock);
    bool changed = memcmp(&found, &present, sizeof found) != 0;
    present = found;
    for (int i = 0; i < found.count; i++)
        add(&ever_had, found.items[i]);
    pthread_mutex_unlock(&lock);
    return changed;
}

bool network_is_up(void)
{
    pthread_mutex_lock(&lock);
    bool up = present.count > 0;
    pthread_mutex_unlock(&lock);
    return up;
}

int64_t network_overflows(void)
{
    int64_t drops = 0;
    for (int fd = 0; fd < MAX_DESCRIPTOR; fd++) {
        int protocol;
        uint32_t memory[SK_MEMINFO_VARS];
        if (!getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol}) &&
            protocol == IPPROTO_UDP &&
            !getsockopt(fd, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory}))
            drops += memory[SK_MEMINFO_DROPS];
    }
    return drops;
}

enum route { AS_ADDRESSED, FROM_LOOPBACK, TO_LOOPBACK, NOWHERE };

static enum route route_to(const struct sockaddr *destination)
{
    if (reach_limit == SEND_NOTHING)
        return NOWHERE;
    if (destination->sa_family == AF_INET6)
        return reach_limit == SEND_ANYWHERE ||
                       IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)destination)->sin6_addr)
                   ? AS_ADDRESSED
                   : NOWHERE;
    struct in_addr address = ((const struct sockaddr_in *)destination)->sin_addr;
    if (ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || holds(&present, address))
        return FROM_LOOPBACK;
    if (holds(&ever_had, address))
        return TO_LOOPBACK;
    return present.count && (reach_limit == SEND_ANYWHERE || holds(&static_peers, address))
               ? AS_ADDRESSED
               : NOWHERE;
}

/* IP_PKTINFO replaces the socket's own source address, which may be a lost one. The kernel routes
 * nothing from 127.0.0.1 to another machine, so it does no harm that `present` may be stale. */
static ssize_t send_from_loopback(int fd, const struct msghdr *message, int flags, enum route route)
{
    const struct in_addr loopback = {htonl(INADDR_LOOPBACK)};
    struct sockaddr_in destination = *(const struct sockaddr_in *)message->msg_name;
    if (route == TO_LOOPBACK)
        destination.sin_addr = loopback;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct in_pktinfo))];
    } control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof(struct in_pktinfo));
    control.header.cmsg_level = IPPROTO_IP;
    control.header.cmsg_type = IP_PKTINFO;
    memcpy(CMSG_DATA(&control.header), &(struct in_pktinfo){.ipi_spec_dst = loopback},
           sizeof(struct in_pktinfo));
    struct msghdr diverted = *message;
    diverted.msg_name = &destination;
    diverted.msg_control = &control;
    diverted.msg_controllen = sizeof control;
    return syscall(SYS_sendmsg, fd, &diverted, flags);
}

/* Exported, so that it takes the place of the C library's in every library of the process. Only
 * libddsc gives it an IP address: libzmq uses send(), and libsystemd Unix sockets. */
__attribute__((visibility("default"), used)) ssize_t sendmsg(int fd, const struct msghdr *message,
                                                             int flags)
{
    const struct sockaddr *destination = message->msg_name;
    enum route route = AS_ADDRESSED;
    if (destination && (destination->sa_family == AF_INET || destination->sa_family == AF_INET6)) {
        pthread_mutex_lock(&lock);
        route = route_to(destination);
        pthread_mutex_unlock(&lock);
    }
    if (route == AS_ADDRESSED)
        return syscall(SYS_sendmsg, fd, message, flags);
    if (route != NOWHERE)
        return send_from_loopback(fd, message, flags, route);
    ssize_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++)
        size += (ssize_t)message->msg_iov[i].iov_len;
    return size;
}
