/* roomctl keys: makes a CURVE key pair. */
#include "wire/keys.h"
#include "cli/command.h"
#include "cli/print.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zmq.h>

/* A key that is in use cannot be made again, so no file is ever replaced. */
static bool write_key(const char *path, const char *public_key, const char *secret_key,
                      struct error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, secret_key ? 0600 : 0644);
    if (file < 0)
        return fail_at(path, error);
    bool ok = dprintf(file, "# A ZeroMQ CURVE certificate. %s\nmetadata\ncurve\n",
                      secret_key ? "Keep it to yourself." : "It may be shared.") > 0 &&
              dprintf(file, "    public-key = \"%s\"\n", public_key) > 0 &&
              (!secret_key || dprintf(file, "    secret-key = \"%s\"\n", secret_key) > 0) &&
              !fsync(file);
    if (!ok) {
        fail_at(path, error);
        unlink(path);
    }
    close(file);
    return ok;
}

static bool make_pair(const char *public_path, const char *secret_path, struct error *error)
{
    struct key_pair keys;
    if (zmq_curve_keypair(keys.public_key, keys.secret_key))
        return fail(error, "cannot make a key: %s", zmq_strerror(errno));
    if (!write_key(secret_path, keys.public_key, keys.secret_key, error))
        return false;
    if (write_key(public_path, keys.public_key, NULL, error))
        return true;
    unlink(secret_path);
    return false;
}

static int run(int argc, char **argv)
{
    const struct usage usage = {
        "roomctl keys",
        "NAME",
        "Makes the key pair NAME" PUBLIC_KEY_SUFFIX " (public) and NAME" SECRET_KEY_SUFFIX ".\n\n"
        "For TCP beyond loopback, make a pair for the daemon and one for each client.\n"
        "Under [security] in roomd.conf, 'key' names the daemon's secret file, and\n"
        "'clients' a folder with each client's public file. A client gives its own secret\n"
        "file with --key, and the daemon's public file with --server-key.",
        1,
        1,
        NULL};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    const char *name = operands.items[0];
    char public_path[PATH_MAX], secret_path[PATH_MAX];
    if (!*name || name[strlen(name) - 1] == '/' ||
        snprintf(public_path, PATH_MAX, "%s" PUBLIC_KEY_SUFFIX, name) >= PATH_MAX ||
        snprintf(secret_path, PATH_MAX, "%s" SECRET_KEY_SUFFIX, name) >= PATH_MAX)
        return usage_error(usage.command, "NAME is the start of two file names, such as 'robot'");
    struct error error;
    if (!make_pair(public_path, secret_path, &error))
        return command_failed(&error);
    fputs("Public  ", stdout);
    print_text(stdout, public_path);
    fputs("\nSecret  ", stdout);
    print_text(stdout, secret_path);
    putchar('\n');
    return EXIT_DONE;
}

const struct command keys_command = {COMMANDS_DAEMON, "Make a key pair for TCP clients", run};
