#include "daemon/sockets/gate.h"

#include "daemon/sockets/zap_handler.h"
#include "wire/keys.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

enum { SOCKET_MODE = 0660, KEEPALIVE_SECONDS = 30, LOCK_ATTEMPTS = 100, LOCK_MICROSECONDS = 10000 };

struct gate {
    void *context;
    struct key_pair keys;
    struct zap_handler *zap_handler; /* NULL without keys */
};

struct binding {
    char endpoint[PATH_MAX + sizeof "ipc://"];
    const char *path; /* of a socket file that we made, within `endpoint` */
    struct stat file;
};

struct listener {
    void *socket;
    int count;
    struct binding bindings[MAX_LISTENER_ENDPOINTS];
};

static bool take_keys(struct gate *gate, const char *key, const char *clients, struct error *error)
{
    if (!key && !clients)
        return true;
    if (!key || !clients)
        return fail(error, "[security] needs both 'key' and 'clients'");
    return key_load_secret(key, &gate->keys, error) &&
           (gate->zap_handler = zap_handler_new(gate->context, clients, error)) != NULL;
}

struct gate *gate_new(const char *key, const char *clients, struct error *error)
{
    struct gate *gate = allocate(1, sizeof *gate, error);
    if (!gate)
        return NULL;
    gate->context = zmq_ctx_new();
    if (!gate->context)
        fail(error, "cannot start ZeroMQ: %s", zmq_strerror(errno));
    else if (take_keys(gate, key, clients, error))
        return gate;
    gate_free(gate);
    return NULL;
}

void gate_free(struct gate *gate)
{
    if (!gate)
        return;
    if (gate->context) {
        zmq_ctx_shutdown(gate->context);
        zap_handler_free(gate->zap_handler);
        /* A signal cuts the wait short, as whoever sent it wants. */
        zmq_ctx_term(gate->context);
    }
    free(gate);
}

void *gate_context(const struct gate *gate)
{
    return gate->context;
}

static bool parse_allowed(const struct gate *gate, const char *text, struct endpoint *endpoint,
                          struct error *error)
{
    return endpoint_parse(endpoint, text, error) &&
           (endpoint->reach != REACH_NETWORK || gate->zap_handler ||
            fail(error,
                 "%s can be reached from other machines, so it needs CURVE keys: make them with "
                 "'roomctl keys', and set 'key' and 'clients' under [security]",
                 text));
}

bool gate_check(const struct gate *gate, const char *endpoint, struct error *error)
{
    return parse_allowed(gate, endpoint, &(struct endpoint){0}, error);
}

static bool set_option(void *socket, int option, int value)
{
    return !zmq_setsockopt(socket, option, &value, sizeof value);
}

/* A socket's security options are copied at each bind, so they may differ by endpoint. */
static bool bind_socket(const struct gate *gate, void *socket, const struct endpoint *endpoint,
                        struct error *error)
{
    bool curve = gate->zap_handler && endpoint->reach != REACH_IPC;
    return (set_option(socket, ZMQ_IPV6, endpoint_is_ipv6(endpoint)) &&
            set_option(socket, ZMQ_CURVE_SERVER, curve) &&
            (!curve || !zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, gate->keys.secret_key,
                                       KEY_TEXT_LENGTH)) &&
            !zmq_bind(socket, endpoint->text)) ||
           fail(error, "cannot bind %s: %s", endpoint->text, zmq_strerror(errno));
}

/* ZeroMQ unlinks whatever is at the path, so look first. */
static bool path_is_free(const struct endpoint *endpoint, struct error *error)
{
    const char *path = endpoint_path(endpoint);
    struct stat status;
    if (lstat(path, &status))
        return errno == ENOENT || fail_at(path, error);
    if (!S_ISSOCK(status.st_mode))
        return fail(error, "%s: exists and is not a socket; choose another endpoint", path);
    int cause = endpoint_probe(endpoint);
    if (!cause)
        return fail(error,
                    "%s is in use: stop the roomd that runs there, or give this one endpoints of "
                    "its own with --publish and --control",
                    endpoint->text);
    return cause == ECONNREFUSED || fail(error, "%s: %s", path, strerror(cause));
}

/* Makes daemons that start together take turns between looking and binding. The lock is on the
 * folder, which leaves no file behind; another user's lasting lock on it is not waited out. */
static int lock_folder_of(const char *path)
{
    char copy[MAX_ENDPOINT_BYTES];
    snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int attempt = 0; folder >= 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (!flock(folder, LOCK_EX | LOCK_NB))
            break;
        usleep(LOCK_MICROSECONDS);
    }
    return folder;
}

static bool note_socket_file(struct binding *binding, const char *path, struct error *error)
{
    char *absolute = stpcpy(binding->endpoint, "ipc://");
    if (!realpath(path, absolute) || lstat(absolute, &binding->file))
        return fail_at(path, error);
    binding->path = absolute;
    return !chmod(path, SOCKET_MODE) || fail_at(path, error);
}

static bool bind_endpoint(const struct gate *gate, struct listener *listener, const char *text,
                          struct error *error)
{
    struct endpoint endpoint;
    if (!parse_allowed(gate, text, &endpoint, error))
        return false;
    if (listener->count == MAX_LISTENER_ENDPOINTS)
        return fail(error, "a socket has at most %d endpoints", MAX_LISTENER_ENDPOINTS);
    struct binding *binding = &listener->bindings[listener->count++];
    if (endpoint.reach != REACH_IPC)
        return bind_socket(gate, listener->socket, &endpoint, error) &&
               !zmq_getsockopt(listener->socket, ZMQ_LAST_ENDPOINT, binding->endpoint,
                               &(size_t){sizeof binding->endpoint});
    int lock = lock_folder_of(endpoint_path(&endpoint));
    bool ok = path_is_free(&endpoint, error) &&
              bind_socket(gate, listener->socket, &endpoint, error) &&
              note_socket_file(binding, endpoint_path(&endpoint), error);
    if (lock >= 0)
        close(lock);
    return ok;
}

static bool set_limits(void *socket, const struct listener_settings *settings)
{
    return !zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &settings->max_message_bytes,
                           sizeof settings->max_message_bytes) &&
           /* To ZeroMQ, a queue of 0 has no limit. */
           set_option(socket, ZMQ_SNDHWM, settings->send_queue ? settings->send_queue : 1) &&
           set_option(socket, ZMQ_RCVHWM, settings->receive_queue ? settings->receive_queue : 1) &&
           set_option(socket, ZMQ_LINGER, 0) && set_option(socket, ZMQ_TCP_KEEPALIVE, 1) &&
           set_option(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_SECONDS);
}

struct listener *listener_open(struct gate *gate, const struct listener_settings *settings,
                               struct error *error)
{
    struct listener *listener = allocate(1, sizeof *listener, error);
    if (!listener)
        return NULL;
    listener->socket = zmq_socket(gate->context, settings->type);
    bool ok = (listener->socket && set_limits(listener->socket, settings)) ||
              fail(error, "cannot open a socket: %s", zmq_strerror(errno));
    for (int index = 0; ok && index < settings->endpoint_count; index++)
        ok = bind_endpoint(gate, listener, settings->endpoints[index], error);
    if (ok)
        return listener;
    listener_free(listener);
    return NULL;
}

void listener_free(struct listener *listener)
{
    if (!listener)
        return;
    for (int index = 0; index < listener->count; index++) {
        const struct binding *binding = &listener->bindings[index];
        struct stat now;
        if (binding->path && !lstat(binding->path, &now) && now.st_ino == binding->file.st_ino &&
            now.st_dev == binding->file.st_dev)
            unlink(binding->path);
    }
    zmq_close(listener->socket);
    free(listener);
}

void *listener_socket(const struct listener *listener)
{
    return listener->socket;
}

const char *listener_endpoint(const struct listener *listener, int index)
{
    return index < listener->count ? listener->bindings[index].endpoint : NULL;
}
