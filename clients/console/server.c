#include "clients/console/server.h"

#include "clients/console/page.h"
#include "core/base/numbers.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONNECTIONS = 64,
    MAX_CONNECTIONS_PER_ADDRESS = 24,
    MAX_HEADER_BYTES = 32 << 10,
    MAX_BODY_BYTES = 4096,
    IDLE_SECONDS = 15,
};

struct server {
    struct MHD_Daemon *http;
    const struct guard *guard;
    struct api *api;
};

struct body {
    size_t size;
    char bytes[MAX_BODY_BYTES];
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static struct MHD_Response *response_new(const char *type, const void *bytes, size_t size)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'"},
        {"Cache-Control", "no-store"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    for (size_t index = 0; response && index < COUNT_OF(headers); index++)
        MHD_add_response_header(response, headers[index][0], headers[index][1]);
    return response;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return send_response(connection, status,
                         response_new("text/plain; charset=utf-8", why, strlen(why)));
}

/* The page's relative links keep the token only if its URL ends in a slash. */
static enum MHD_Result add_slash(struct MHD_Connection *connection, const struct guard *guard)
{
    char location[TOKEN_LENGTH + sizeof "//"];
    snprintf(location, sizeof location, "/%s/", guard->token);
    struct MHD_Response *response = response_new("text/plain", "", 0);
    if (response)
        MHD_add_response_header(response, "Location", location);
    return send_response(connection, MHD_HTTP_TEMPORARY_REDIRECT, response);
}

/* A GET has no body, so it gives its arguments as ?with=JSON. */
static json_t *arguments_of(struct MHD_Connection *connection, const struct body *body)
{
    const char *query = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "with");
    if (body->size)
        return json_loadb(body->bytes, body->size, 0, NULL);
    return query ? json_loads(query, 0, NULL) : json_object();
}

static enum MHD_Result call(struct server *server, struct MHD_Connection *connection,
                            const struct route *route, const struct body *body)
{
    json_t *arguments = arguments_of(connection, body);
    struct answer answer = {0};
    struct error error;
    enum MHD_Result result;
    if (!json_is_object(arguments))
        result = refuse(connection, MHD_HTTP_BAD_REQUEST, "The body must be a JSON object.");
    else if (!api_call(server->api, route, arguments, &answer, &error))
        result = refuse(connection, MHD_HTTP_CONFLICT, error.message);
    else
        result = send_response(connection, MHD_HTTP_OK,
                               response_new(answer.type, answer.bytes, answer.size));
    free(answer.bytes);
    json_decref(arguments);
    return result;
}

static enum MHD_Result dispatch(struct server *server, struct MHD_Connection *connection,
                                const char *method, const char *path, const struct body *body)
{
    if (!path[0])
        return add_slash(connection, server->guard);
    const struct page_file *file = page_file_at(path);
    if (file && !strcmp(method, "GET"))
        return send_response(connection, MHD_HTTP_OK,
                             response_new(page_file_type(file), file->bytes, file->size));
    const struct route *route = api_route(method, path);
    return route ? call(server, connection, route, body)
                 : refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page or action.");
}

static enum MHD_Result admit(struct server *server, struct MHD_Connection *connection,
                             const char *url, void **request)
{
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const char *refusal = guard_refusal(server->guard, url, header(connection, "Host"),
                                        header(connection, "Origin"), socket);
    if (refusal)
        return refuse(connection, MHD_HTTP_FORBIDDEN, refusal);
    const char *length = header(connection, "Content-Length");
    if (length && strtoull(length, NULL, 10) > MAX_BODY_BYTES)
        return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "The request is too large.");
    *request = calloc(1, sizeof(struct body));
    return *request ? MHD_YES : MHD_NO;
}

/* Called with the headers, then with each piece of the body, then once more for the answer. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **request)
{
    (void)version;
    struct body *body = *request;
    if (!body)
        return admit(context, connection, url, request);
    if (!*piece_size)
        return dispatch(context, connection, method, url + 1 + TOKEN_LENGTH, body);
    if (*piece_size > MAX_BODY_BYTES - body->size)
        return MHD_NO;
    memcpy(body->bytes + body->size, piece, *piece_size);
    body->size += *piece_size;
    *piece_size = 0;
    return MHD_YES;
}

static void forget(void *context, struct MHD_Connection *connection, void **request,
                   enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    free(*request);
}

struct server *server_new(int listener, const struct guard *guard,
                          const struct certificate *certificate, struct api *api,
                          struct error *error)
{
    struct server *server = allocate(1, sizeof *server, error);
    if (!server)
        return NULL;
    *server = (struct server){.guard = guard, .api = api};
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_ADDRESS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_HEADER_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)forget, NULL},
        /* Without TLS the list ends here. */
        {certificate->chain ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, certificate->chain},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, certificate->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    /* A thread a connection, since a request may wait for the daemon. */
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (certificate->chain ? MHD_USE_TLS : 0);
    server->http = MHD_start_daemon(flags, 0, NULL, NULL, handle, server, MHD_OPTION_ARRAY, options,
                                    MHD_OPTION_END);
    if (server->http)
        return server;
    fail(error, "cannot start the web server");
    free(server);
    return NULL;
}

void server_free(struct server *server)
{
    if (server)
        MHD_stop_daemon(server->http);
    free(server);
}
