#include "clients/console/guard.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { MAX_HOST_BYTES = 300 };

bool guard_start(struct guard *guard, bool tls, const struct option_list *other_hosts,
                 struct error *error)
{
    *guard = (struct guard){.scheme = tls ? "https" : "http", .other_hosts = *other_hosts};
    unsigned char secret[TOKEN_BYTES];
    if (getentropy(secret, sizeof secret) || gethostname(guard->machine, HOST_NAME_MAX))
        return fail(error, "cannot make the console's URL: %s", strerror(errno));
    gnutls_hex_encode(&(gnutls_datum_t){secret, sizeof secret}, guard->token,
                      &(size_t){sizeof guard->token});
    snprintf(guard->machine_local, sizeof guard->machine_local, "%.*s.local",
             (int)strcspn(guard->machine, "."), guard->machine);
    return true;
}

/* Any port will do, so that a forwarded one works. */
static bool without_port(const char *host, char name[MAX_HOST_BYTES])
{
    if (snprintf(name, MAX_HOST_BYTES, "%s", host) >= MAX_HOST_BYTES)
        return false;
    char *colon = strrchr(name, ':');
    if (colon && !colon[1 + strspn(colon + 1, "0123456789")])
        *colon = '\0';
    return true;
}

/* Another site can point its own name at this machine, but then that name is the Host. */
static bool is_our_host(const struct guard *guard, const char *host, int socket)
{
    char name[MAX_HOST_BYTES];
    if (!without_port(host, name))
        return false;
    for (int index = 0; index < guard->other_hosts.count; index++)
        if (!strcasecmp(name, guard->other_hosts.items[index]))
            return true;
    struct ip named, local;
    if (!ip_parse(name, &named))
        return !strcasecmp(name, guard->machine) || !strcasecmp(name, guard->machine_local);
    return ip_is_loopback(&named) || (ip_of_socket(socket, &local, &(int){0}) &&
                                      IN6_ARE_ADDR_EQUAL(&named.bits, &local.bits));
}

static bool is_same_origin(const struct guard *guard, const char *host, const char *origin)
{
    char own[MAX_HOST_BYTES + sizeof "https://"];
    snprintf(own, sizeof own, "%s://%s", guard->scheme, host);
    return !strcasecmp(origin, own);
}

static bool has_token(const struct guard *guard, const char *path)
{
    return path[0] == '/' && strcspn(path + 1, "/") == TOKEN_LENGTH &&
           !gnutls_memcmp(path + 1, guard->token, TOKEN_LENGTH);
}

const char *guard_refusal(const struct guard *guard, const char *path, const char *host,
                          const char *origin, int socket)
{
    if (!host || !is_our_host(guard, host, socket))
        return "The console does not answer to this host name. Allow it with --host.";
    if (origin && !is_same_origin(guard, host, origin))
        return "The console takes no requests from other sites' pages.";
    if (!has_token(guard, path))
        return "Open the whole URL that roomctl console printed. It changes at each start.";
    return NULL;
}
