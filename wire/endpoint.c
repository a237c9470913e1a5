#include "wire/endpoint.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SCHEME_BYTES = sizeof "ipc://" - 1, MAX_HOST_BYTES = 256, MAX_PORT = 65535 };
enum { MAX_SOCKET_PATH = sizeof((struct sockaddr_un){0}.sun_path) - 1 };

static bool parse_ipc(struct endpoint *endpoint, const char *text, struct error *error)
{
    const char *path = text + SCHEME_BYTES;
    if (!*path || *path == '*')
        return fail(error, "%s: expected a path after ipc://", text);
    if (*path == '@')
        return fail(error, "%s: any user can open an abstract socket; give a path", text);
    if (strlen(path) > MAX_SOCKET_PATH)
        return fail(error, "%s: a socket's path may have at most %d bytes", text, MAX_SOCKET_PATH);
    endpoint->reach = REACH_IPC;
    memcpy(endpoint->text, text, strlen(text) + 1);
    return true;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return !strcmp(host, "[::1]");
}

static bool is_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return !strcmp(text, "*") || (digits && !text[digits] && digits <= 5 && atoi(text) <= MAX_PORT);
}

static bool parse_tcp(struct endpoint *endpoint, const char *text, struct error *error)
{
    const char *start = text + SCHEME_BYTES, *colon = strrchr(start, ':');
    if (!colon || colon == start || colon - start >= MAX_HOST_BYTES || !is_port(colon + 1))
        return fail(error, "%s: expected tcp://HOST:PORT, with a port up to %d", text, MAX_PORT);
    char host[MAX_HOST_BYTES];
    snprintf(host, sizeof host, "%.*s", (int)(colon - start), start);
    /* ZeroMQ binds to no host name, and connects to no interface name. */
    if (!strcmp(host, "localhost") || !strcmp(host, "lo"))
        snprintf(host, sizeof host, "127.0.0.1");
    endpoint->reach = is_loopback(host) ? REACH_LOOPBACK : REACH_NETWORK;
    snprintf(endpoint->text, sizeof endpoint->text, "tcp://%s:%.5s", host, colon + 1);
    return true;
}

bool endpoint_parse(struct endpoint *endpoint, const char *text, struct error *error)
{
    if (!strncmp(text, "ipc://", SCHEME_BYTES))
        return parse_ipc(endpoint, text, error);
    if (!strncmp(text, "tcp://", SCHEME_BYTES))
        return parse_tcp(endpoint, text, error);
    return fail(error, "'%s' is no endpoint: expected ipc://PATH or tcp://HOST:PORT", text);
}

bool endpoint_in_folder(struct endpoint *endpoint, const char *folder, const char *name,
                        struct error *error)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "ipc://%s/%s", folder, name);
    return endpoint_parse(endpoint, text, error);
}

const char *endpoint_path(const struct endpoint *endpoint)
{
    return endpoint->text + SCHEME_BYTES;
}

bool endpoint_is_ipv6(const struct endpoint *endpoint)
{
    return endpoint->reach != REACH_IPC && endpoint->text[SCHEME_BYTES] == '[';
}

int endpoint_probe(const struct endpoint *endpoint)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, endpoint_path(endpoint),
           strnlen(endpoint_path(endpoint), MAX_SOCKET_PATH));
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return errno;
    int result = connect(probe, (struct sockaddr *)&address, sizeof address) ? errno : 0;
    close(probe);
    return result == EAGAIN ? 0 : result; /* a listener whose backlog is full */
}
