/* A client's way to a daemon: finding it, and connecting with or without keys. */
#pragma once

#include "wire/endpoint.h"

/* Any field may be NULL. It is then taken from the environment variable named beside it. */
struct address {
    const char *publish;    /* ROOMD_PUBLISH */
    const char *control;    /* ROOMD_CONTROL */
    const char *key;        /* ROOMD_KEY: the client's own NAME.key_secret, for TCP */
    const char *server_key; /* ROOMD_SERVER_KEY: the daemon's NAME.key */
};

/* Rows for a table of struct option_spec, given a pointer to a struct address. */
// clang-format off
#define PUBLISH_OPTION_SPEC(address) \
    {"publish", "ENDPOINT", "where the daemon publishes", .text = &(address)->publish}
#define CONTROL_OPTION_SPEC(address) \
    {"control", "ENDPOINT", "where the daemon takes requests", .text = &(address)->control}
#define KEY_OPTION_SPECS(address) \
    {"key", "FILE", "this client's secret key, for TCP", .text = &(address)->key}, \
    {"server-key", "FILE", "the daemon's public key, for TCP", .text = &(address)->server_key}
// clang-format on
#define CONTROL_OPTION_SPECS(address) CONTROL_OPTION_SPEC(address), KEY_OPTION_SPECS(address)
#define ADDRESS_OPTION_SPECS(address) PUBLISH_OPTION_SPEC(address), CONTROL_OPTION_SPECS(address)

enum channel { CHANNEL_PUBLISH, CHANNEL_CONTROL };

/* The endpoint that the address or the environment gives, or NULL. */
const char *address_given(const struct address *address, enum channel channel);

/* The given endpoint; else that of this user's running daemon; else the system daemon's, if it
 * runs. With neither running it is where one is likelier to start, so ask again before each new
 * attempt to connect. */
bool address_find(const struct address *address, enum channel channel, struct endpoint *endpoint,
                  struct error *error);

/* Connects a ZeroMQ socket whose other options are already set, with no linger. TCP uses CURVE
 * when the address has keys, and needs them beyond loopback. */
bool address_connect(const struct address *address, void *socket, const struct endpoint *endpoint,
                     struct error *error);

/* False, with what to do, if an ipc endpoint has no listener or is closed to this user. */
bool address_reachable(const struct endpoint *endpoint, struct error *error);
