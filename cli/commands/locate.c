/* roomctl locate: the room and the pose now. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/clock.h"

#include <unistd.h>

enum { RETRY_MICROSECONDS = 20000 };

static bool gives_poses(const json_t *reply)
{
    return json_is_true(json_object_get(reply, "gives_poses"));
}

static bool is_answer(const json_t *reply)
{
    return gives_poses(reply) ? is_located(reply) : *field_text(reply, "room") != '\0';
}

static void show(const json_t *reply)
{
    const char *room = field_text(reply, "room");
    fputs("Room  ", stdout);
    print_text(stdout, *room ? room : field_text(reply, "room_state"));
    if (*room)
        printf(" (%.0f%%)", 100 * field_number(reply, "confidence"));
    fputs("\nPose  ", stdout);
    if (gives_poses(reply))
        print_pose(reply);
    else
        fputs("none: that takes a model trained on a tour with poses, and hints on", stdout);
    putchar('\n');
    show_note(reply);
}

static int run(int argc, char **argv)
{
    struct request_options options = {0};
    double timeout = 2;
    const struct option_spec specs[] = {
        {"timeout", "S", "wait this long for a daemon, and for it to know (default: 2)",
         .number = &timeout, .maximum = 1e9},
        REQUEST_OPTION_SPECS(&options),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl locate",
        .description = "Shows the robot's room and pose now, however long it has stood. Fails if\n"
                       "it is lost, or, where the model has no poses, if the room is unknown.",
        .options = specs,
    };
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    double deadline = clock_seconds(CLOCK_MONOTONIC) + timeout;
    json_t *reply;
    while ((reply = request_patiently(&options.address, "locate", deadline, &error)) &&
           !is_answer(reply) && clock_seconds(CLOCK_MONOTONIC) < deadline) {
        json_decref(reply);
        usleep(RETRY_MICROSECONDS);
    }
    if (!reply)
        return command_failed(&error);
    status = is_answer(reply) ? EXIT_DONE : EXIT_FAILED;
    show_reply(&options, reply, show);
    return status;
}

const struct command locate_command = {COMMANDS_DAEMON, "Show the room and the pose now", run};
