/* This machine's addresses, and where Cyclone DDS's datagrams may go. One for the process.
 *
 * Cyclone DDS has no setting for two things, so network.c defines the sendmsg() that it calls:
 *  - To meet a Jazzy node on localhost it must use the outer interface, and then it would answer
 *    any other machine that calls.
 *  - Nodes on this machine go on announcing an address that it has lost. They still listen on the
 *    loopback interface, so their datagrams are sent there. */
#pragma once

#include "core/base/error.h"

#include <netinet/in.h>

enum reach_limit { SEND_ANYWHERE, SEND_LOCALLY, SEND_NOTHING };

enum { MAX_STATIC_PEERS = 64 };

/* SEND_LOCALLY also allows the `peers`. */
void network_limit(enum reach_limit limit, const struct in_addr *peers, int peer_count);

/* Reads the machine's IPv4 addresses again. True if they have changed since the last call. */
bool network_refresh(void);

/* Whether there was any but loopback. */
bool network_is_up(void);

/* How many datagrams the kernel has dropped at the process's open UDP sockets, for lack of room. */
int64_t network_overflows(void);
