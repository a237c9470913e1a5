/* roomd-console, the program behind roomctl console: reads the options and joins the parts. */
#include "clients/console/announce.h"
#include "clients/console/server.h"
#include "core/base/file.h"
#include "wire/folders.h"
#include "wire/stop_signals.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COMMAND_NAME "roomctl console"

struct settings {
    struct ip listen;
    long port;
    bool tls;
    const char *certificate, *certificate_key;
    struct option_list hosts;
    struct address daemon;
};

struct console {
    struct guard guard;
    struct certificate certificate;
    struct api api;
    struct feed *feed;
    struct server *server;
};

static int read_settings(struct settings *settings, int argc, char **argv)
{
    const char *listen = "127.0.0.1";
    const struct option_spec options[] = {
        {"listen", "ADDRESS",
         "the IP address to listen on (127.0.0.1), or 0.0.0.0 for every network; beyond loopback "
         "the console uses TLS",
         .text = &listen},
        {"port", "N", "the TCP port (8642), or 0 for any free one", .integer = &settings->port,
         .maximum = UINT16_MAX},
        {"tls", NULL, "use TLS on loopback too", .flag = &settings->tls},
        {"cert", "FILE", "a PEM certificate to use instead of a self-signed one",
         .text = &settings->certificate},
        {"cert-key", "FILE", "its private key, unless that is in the same file",
         .text = &settings->certificate_key},
        {"host", "NAME", "another name by which browsers reach this machine; may be repeated",
         .list = &settings->hosts},
        ADDRESS_OPTION_SPECS(&settings->daemon),
        {NULL},
    };
    const struct usage usage = {
        .command = COMMAND_NAME,
        .description =
            "Serves a web page that shows what the running daemon sees, and teaches and\n"
            "trains it. Prints the page's URL, which holds a new secret each time.",
        .options = options};
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    if (!ip_parse(listen, &settings->listen))
        return usage_error(COMMAND_NAME, "--listen takes an IP address with no port, not '%s'",
                           listen);
    if (settings->certificate_key && !settings->certificate)
        return usage_error(COMMAND_NAME, "--cert-key needs --cert");
    settings->tls |= settings->certificate || !ip_is_loopback(&settings->listen);
    return OPTIONS_PROCEED;
}

static bool get_certificate(struct console *console, const struct settings *settings,
                            struct error *error)
{
    const char *chain = settings->certificate, *key = settings->certificate_key;
    if (chain)
        return certificate_load(&console->certificate, chain, key ? key : chain, error);
    /* Beside the user's state folder: that one's presence tells tools that a daemon used it. */
    char state[PATH_MAX], folder[PATH_MAX + 16], path[PATH_MAX + 32];
    if (!user_state_folder(state, error))
        return false;
    snprintf(folder, sizeof folder, "%s-console", state);
    snprintf(path, sizeof path, "%s/certificate.pem", folder);
    return folder_make(folder, 0700, error) &&
           certificate_keep(&console->certificate, path, &console->guard, &settings->listen, error);
}

static bool serve(struct console *console, const struct settings *settings, struct error *error)
{
    struct api *api = &console->api;
    api->daemon = &settings->daemon;
    int stop, listener, port;
    if (!stop_signals_catch(&stop, error) ||
        !(console->feed = feed_new(api->daemon, HISTORY_TOPICS, error)) ||
        !guard_start(&console->guard, settings->tls, &settings->hosts, error) ||
        (settings->tls && !get_certificate(console, settings, error)) ||
        !(api->history = history_new(error)) || !(api->trainer = trainer_new(api->daemon, error)) ||
        (listener = ip_listen(&settings->listen, settings->port, error)) < 0 ||
        !(console->server =
              server_new(listener, &console->guard, &console->certificate, api, error)))
        return false;
    if (!ip_of_socket(listener, &(struct ip){0}, &port))
        return fail(error, "cannot tell the port: %s", strerror(errno));
    announce(&console->guard, &settings->listen, port, &console->certificate);
    struct feed_message message = {0};
    do
        history_follow(api->history, feed_view(console->feed), &message);
    while (feed_next(console->feed, stop, INFINITY, &message));
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = {.port = 8642};
    int status = read_settings(&settings, argc, argv);
    if (status != OPTIONS_PROCEED)
        return status;
    struct console console = {0};
    struct error error;
    bool ok = serve(&console, &settings, &error);
    if (!ok)
        fprintf(stderr, "roomctl: %s\n", error.message);
    server_free(console.server);
    trainer_free(console.api.trainer);
    feed_free(console.feed);
    history_free(console.api.history);
    certificate_free(&console.certificate);
    return ok ? EXIT_DONE : EXIT_FAILED;
}
