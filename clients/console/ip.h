/* IP addresses: the one to listen on, and those by which a browser can reach it. */
#pragma once

#include "core/base/error.h"

#include <netinet/in.h>

enum { MAX_IPS = 16 };

/* An IPv4 address is held in its IPv6-mapped form, so that one comparison serves both kinds. */
struct ip {
    struct in6_addr bits;
};

/* Takes 192.0.2.1, ::1, [::1] and localhost. Never asks a name server. */
bool ip_parse(const char *text, struct ip *address);
bool ip_is_loopback(const struct ip *address);
bool ip_is_ipv4(const struct ip *address);

/* As a URL spells it. */
enum { IP_TEXT_BYTES = INET6_ADDRSTRLEN + 2 };
void ip_spell(const struct ip *address, char text[IP_TEXT_BYTES]);

/* This machine's end of a socket. */
bool ip_of_socket(int socket, struct ip *address, int *port);

/* A listening TCP socket, or -1. */
int ip_listen(const struct ip *address, int port, struct error *error);

/* `listening` itself or, if it is a wildcard, this machine's addresses beyond loopback, else
 * loopback. Returns how many. */
int ips_reaching(const struct ip *listening, struct ip found[MAX_IPS]);
