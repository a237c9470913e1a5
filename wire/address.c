#include "wire/address.h"

#include "wire/folders.h"
#include "wire/keys.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zmq.h>

static const char *or_variable(const char *given, const char *variable)
{
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : NULL;
}

const char *address_given(const struct address *address, enum channel channel)
{
    return channel == CHANNEL_PUBLISH ? or_variable(address->publish, "ROOMD_PUBLISH")
                                      : or_variable(address->control, "ROOMD_CONTROL");
}

bool address_find(const struct address *address, enum channel channel, struct endpoint *endpoint,
                  struct error *error)
{
    const char *given = address_given(address, channel);
    if (given)
        return endpoint_parse(endpoint, given, error);

    const char *name = channel == CHANNEL_PUBLISH ? PUBLISH_SOCKET : CONTROL_SOCKET;
    char folder[PATH_MAX];
    bool has_own =
        user_runtime_folder(folder, error) && endpoint_in_folder(endpoint, folder, name, error);
    bool has_system = !access(SYSTEM_RUNTIME_FOLDER, F_OK) || !access(SYSTEM_STATE_FOLDER, F_OK);
    if (has_own && (!has_system || !endpoint_probe(endpoint)))
        return true;
    return has_system && endpoint_in_folder(endpoint, SYSTEM_RUNTIME_FOLDER, name, error);
}

static bool use_keys(const struct address *address, void *socket, const struct endpoint *endpoint,
                     struct error *error)
{
    const char *own_path = or_variable(address->key, "ROOMD_KEY");
    const char *server_path = or_variable(address->server_key, "ROOMD_SERVER_KEY");
    if (!own_path && !server_path && endpoint->reach == REACH_LOOPBACK)
        return true;
    if (!own_path || !server_path)
        return fail(error,
                    "%s needs both this client's secret key (--key or ROOMD_KEY) and the daemon's "
                    "public key (--server-key or ROOMD_SERVER_KEY); see 'roomctl keys --help'",
                    endpoint->text);
    struct key_pair own, server;
    if (!key_load_secret(own_path, &own, error) || !key_load_public(server_path, &server, error))
        return false;
    return (!zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, server.public_key, KEY_TEXT_LENGTH) &&
            !zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, own.public_key, KEY_TEXT_LENGTH) &&
            !zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, own.secret_key, KEY_TEXT_LENGTH)) ||
           fail(error, "cannot use CURVE: %s", zmq_strerror(errno));
}

bool address_connect(const struct address *address, void *socket, const struct endpoint *endpoint,
                     struct error *error)
{
    int linger = 0, ipv6 = endpoint_is_ipv6(endpoint);
    zmq_setsockopt(socket, ZMQ_LINGER, &linger, sizeof linger);
    zmq_setsockopt(socket, ZMQ_IPV6, &ipv6, sizeof ipv6);
    if (endpoint->reach != REACH_IPC && !use_keys(address, socket, endpoint, error))
        return false;
    return !zmq_connect(socket, endpoint->text) ||
           fail(error, "cannot connect to %s: %s", endpoint->text, zmq_strerror(errno));
}

bool address_reachable(const struct endpoint *endpoint, struct error *error)
{
    int cause = endpoint->reach == REACH_IPC ? endpoint_probe(endpoint) : 0;
    if (cause == EACCES)
        return fail(error,
                    "%s is open only to the daemon's user and group: join with 'sudo usermod -aG "
                    "roomd $USER', then log in again",
                    endpoint->text);
    if (cause == ENOENT || cause == ECONNREFUSED)
        return fail(error,
                    "roomd is not running at %s: start it with 'roomd' or 'sudo systemctl start "
                    "roomd'",
                    endpoint->text);
    return !cause || fail(error, "%s: %s", endpoint->text, strerror(cause));
}
