/* roomd: reads the command line and the configuration, and runs the daemon. */
#include "core/base/options.h"
#include "daemon/control/daemon.h"
#include "daemon/settings/config_file.h"
#include "wire/log.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct command_line {
    const char *config, *model, *source, *state, *mount, *crop;
    struct option_list publish, control, input;
    double fps;
    bool no_hints, check, version;
};

static int read_command_line(int argc, char **argv, struct command_line *line,
                             struct settings *settings)
{
    const struct option_spec options[] = {
        {"config", "FILE",
         "the configuration (default: ~/.config/roomd/roomd.conf, if there is one)",
         .text = &line->config},
        {"model", "FILE", "the model (default: the one that 'roomctl train' installed)",
         .text = &line->model},
        {"source", "SOURCE",
         "a V4L2 device (default: /dev/video0), a tour, a .y4m file, - for Y4M on standard input, "
         "zmq:ENDPOINT for pushed frames, or sim",
         .text = &line->source},
        {"fps", "N", "frames to label each second (default: 5)", .number = &line->fps,
         .minimum = MIN_FPS, .maximum = MAX_FPS},
        {"mount", "KIND", "forward, up or panorama (default: as the model was trained)",
         .text = &line->mount},
        {"crop", "PART",
         "left, right, top, bottom, X,Y,WIDTH,HEIGHT in percent, or none (default: as the model "
         "was trained)",
         .text = &line->crop},
        {"state", "DIR",
         "the folder for the model, taught tours and the place memory (default: "
         "~/.local/state/roomd)",
         .text = &line->state},
        {"publish", "ENDPOINT",
         "where to publish; may be repeated (default: ipc://$XDG_RUNTIME_DIR/roomd/pub)",
         .list = &line->publish},
        {"control", "ENDPOINT",
         "where to take requests; may be repeated (default: ipc://$XDG_RUNTIME_DIR/roomd/ctl)",
         .list = &line->control},
        {"input", "ENDPOINT",
         "where to take odometry, poses and the map's name; may be repeated (default: beside the "
         "control endpoint)",
         .list = &line->input},
        {"no-hints", NULL, "keep no place memory and publish no hints", .flag = &line->no_hints},
        {"fast", NULL, "replay without waiting, and drop no frame", .flag = &settings->fast},
        {"wait-for-subscriber", NULL, "take no frame until someone subscribes to more than status",
         .flag = &settings->wait_for_subscriber},
        {"print", NULL, "also write each message to standard output", .flag = &settings->print},
        {"check", NULL, "validate the configuration and the model, show them, and exit",
         .flag = &line->check},
        {"version", NULL, "show the version", .flag = &line->version},
        {0},
    };
    const struct usage usage = {
        .command = "roomd",
        .description =
            "Tells from a camera a robot's room and pose, and when it has been somewhere\n"
            "before, and publishes that over ZeroMQ. Options override the configuration.\n"
            "SIGHUP reloads the model. 'roomctl status' shows what it is doing.",
        .options = options,
    };
    return options_parse(&usage, argc, argv, NULL);
}

static bool override_text(char *setting, size_t size, const char *option, const char *value,
                          struct error *error)
{
    return !value || (*value && (size_t)snprintf(setting, size, "%s", value) < size) ||
           fail(error, "--%s is %s", option, *value ? "too long" : "empty");
}

static bool override_endpoints(struct endpoint_list *setting, const struct option_list *values,
                               struct error *error)
{
    if (values->count)
        setting->count = 0;
    for (int index = 0; index < values->count; index++)
        if (!endpoint_list_add(setting, values->items[index], error))
            return false;
    return true;
}

static bool override(struct settings *settings, const struct command_line *line,
                     struct error *error)
{
    /* A replay run with the robot's configuration must not write into the robot's state. */
    settings->state_is_named = line->state || (*settings->state && !line->source);
    settings->hints = settings->hints && !line->no_hints;
    if (line->fps > 0)
        settings->fps = line->fps;
    return override_text(settings->model, sizeof settings->model, "model", line->model, error) &&
           override_text(settings->source, sizeof settings->source, "source", line->source,
                         error) &&
           override_text(settings->state, sizeof settings->state, "state", line->state, error) &&
           override_text(settings->mount, sizeof settings->mount, "mount", line->mount, error) &&
           override_text(settings->crop, sizeof settings->crop, "crop", line->crop, error) &&
           override_endpoints(&settings->input, &line->input, error) &&
           override_endpoints(&settings->publish, &line->publish, error) &&
           override_endpoints(&settings->control, &line->control, error);
}

static int failed(const struct error *error)
{
    log_line(LOG_ERR, error->message);
    return EXIT_FAILED;
}

int main(int argc, char **argv)
{
    static struct settings settings;
    struct command_line line = {0};
    settings_init(&settings);
    int status = read_command_line(argc, argv, &line, &settings);
    if (status != OPTIONS_PROCEED)
        return status;
    if (line.version)
        return puts("roomd " ROOMD_VERSION) < 0 ? EXIT_FAILED : EXIT_DONE;

    struct error error;
    char usual_file[PATH_MAX];
    if (!line.config && settings_find_file(usual_file))
        line.config = usual_file;
    if (line.config && !config_load(&settings, line.config, &error))
        return failed(&error);
    if (!override(&settings, &line, &error))
        return usage_error("roomd", "%s", error.message);

    /* Sockets, pictures and places are for the owner and the group alone. */
    umask(umask(0) | S_IRWXO);
    bool ok = settings_complete(&settings, &error) &&
              (line.check ? daemon_check(&settings, &error) : daemon_run(&settings, &error));
    return ok ? EXIT_DONE : failed(&error);
}
