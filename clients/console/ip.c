#include "clients/console/ip.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { IPV4_WORD = 3 };

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

static struct ip from_ipv4(in_addr_t ipv4)
{
    return (struct ip){{.s6_addr32 = {0, 0, htonl(0xffff), ipv4}}};
}

static struct ip from_socket_address(const union socket_address *address)
{
    return address->any.sa_family == AF_INET ? from_ipv4(address->ipv4.sin_addr.s_addr)
                                             : (struct ip){address->ipv6.sin6_addr};
}

bool ip_parse(const char *text, struct ip *address)
{
    in_addr_t ipv4;
    if (inet_pton(AF_INET, strcasecmp(text, "localhost") ? text : "127.0.0.1", &ipv4) == 1) {
        *address = from_ipv4(ipv4);
        return true;
    }
    char bare[INET6_ADDRSTRLEN];
    int length = strlen(text);
    if (text[0] == '[' && text[length - 1] == ']') {
        snprintf(bare, sizeof bare, "%.*s", length - 2, text + 1);
        text = bare;
    }
    return inet_pton(AF_INET6, text, &address->bits) == 1;
}

bool ip_is_ipv4(const struct ip *address)
{
    return IN6_IS_ADDR_V4MAPPED(&address->bits);
}

bool ip_is_loopback(const struct ip *address)
{
    return ip_is_ipv4(address)
               ? ntohl(address->bits.s6_addr32[IPV4_WORD]) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->bits);
}

static bool is_wildcard(const struct ip *address)
{
    return ip_is_ipv4(address) ? address->bits.s6_addr32[IPV4_WORD] == INADDR_ANY
                               : IN6_IS_ADDR_UNSPECIFIED(&address->bits);
}

void ip_spell(const struct ip *address, char text[IP_TEXT_BYTES])
{
    char bare[INET6_ADDRSTRLEN];
    if (ip_is_ipv4(address))
        inet_ntop(AF_INET, &address->bits.s6_addr32[IPV4_WORD], text, IP_TEXT_BYTES);
    else
        sprintf(text, "[%s]", inet_ntop(AF_INET6, &address->bits, bare, sizeof bare));
}

bool ip_of_socket(int socket, struct ip *address, int *port)
{
    union socket_address local = {0};
    if (getsockname(socket, &local.any, &(socklen_t){sizeof local}))
        return false;
    *address = from_socket_address(&local);
    *port = ntohs(ip_is_ipv4(address) ? local.ipv4.sin_port : local.ipv6.sin6_port);
    return true;
}

int ip_listen(const struct ip *address, int port, struct error *error)
{
    union socket_address local = {.ipv6 = {AF_INET6, htons(port), .sin6_addr = address->bits}};
    if (ip_is_ipv4(address))
        local.ipv4 = (struct sockaddr_in){.sin_family = AF_INET,
                                          .sin_port = htons(port),
                                          .sin_addr = {address->bits.s6_addr32[IPV4_WORD]}};
    int listener = socket(local.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && !setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(listener, &local.any, sizeof local) && !listen(listener, SOMAXCONN))
        return listener;
    int cause = errno;
    char text[IP_TEXT_BYTES];
    ip_spell(address, text);
    fail(error, "cannot listen on %s:%d: %s%s", text, port, strerror(cause),
         cause == EADDRINUSE ? "; choose another --port" : "");
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool is_reachable(const struct ifaddrs *interface, const struct ip *listening)
{
    if (!interface->ifa_addr || !(interface->ifa_flags & IFF_RUNNING) ||
        interface->ifa_flags & IFF_LOOPBACK)
        return false;
    const union socket_address *own = (const void *)interface->ifa_addr;
    return own->any.sa_family == AF_INET ||
           (own->any.sa_family == AF_INET6 && !ip_is_ipv4(listening) &&
            !IN6_IS_ADDR_LINKLOCAL(&own->ipv6.sin6_addr));
}

int ips_reaching(const struct ip *listening, struct ip found[MAX_IPS])
{
    int count = 0;
    struct ifaddrs *interfaces;
    found[0] = is_wildcard(listening) ? from_ipv4(htonl(INADDR_LOOPBACK)) : *listening;
    if (!is_wildcard(listening) || getifaddrs(&interfaces))
        return 1;
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        if (count < MAX_IPS && is_reachable(each, listening))
            found[count++] = from_socket_address((const void *)each->ifa_addr);
    freeifaddrs(interfaces);
    return count ? count : 1;
}
