/* Who may use the console: whoever has its URL, from no other site's page. */
#pragma once

#include "clients/console/ip.h"
#include "core/base/options.h"

#include <limits.h>

enum { TOKEN_BYTES = 16, TOKEN_LENGTH = 2 * TOKEN_BYTES };

struct guard {
    char token[TOKEN_LENGTH + 1];
    const char *scheme;
    char machine[HOST_NAME_MAX + 1], machine_local[HOST_NAME_MAX + sizeof ".local"];
    struct option_list other_hosts;
};

/* Draws the token. The names in `other_hosts` must outlive the guard. */
bool guard_start(struct guard *guard, bool tls, const struct option_list *other_hosts,
                 struct error *error);

/* Why the request is refused, or NULL. `host` and `origin` are headers, NULL if absent, and
 * `socket` is the connection. An admitted `path` begins with a slash and the token. */
const char *guard_refusal(const struct guard *guard, const char *path, const char *host,
                          const char *origin, int socket);
