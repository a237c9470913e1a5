/* HTTP for the console: bounds and guards each request, then serves the page or calls the API. */
#pragma once

#include "clients/console/api.h"
#include "clients/console/certificate.h"

struct server;

/* Serves on threads of its own, and takes over `listener`. A zeroed certificate means no TLS. The
 * other arguments must outlive the server. */
struct server *server_new(int listener, const struct guard *guard,
                          const struct certificate *certificate, struct api *api,
                          struct error *error);
void server_free(struct server *server);
