/* roomctl teach: has the daemon record labelled frames. */
#include "cli/note.h"
#include "cli/request.h"
#include "core/tour/names.h"

static void show_start(const json_t *reply)
{
    const json_t *teaching = json_object_get(reply, "teaching");
    const char *room = field_text(teaching, "room");
    double seconds = field_number(teaching, "seconds_left");
    if (*room) {
        say("Recording '%s' for up to %.0f s. Drive around it, both ways.", room, seconds);
        puts("Name the next room as you enter it, or end with 'roomctl teach --stop'.");
    } else {
        printf("Recording an unnamed drive for up to %.0f s; end it with 'roomctl teach --stop'.\n"
               "'roomctl train --rooms FILE' can label it if roomd is told the robot's poses.\n",
               seconds);
    }
    show_note(reply);
}

static void show_stop(const json_t *reply)
{
    const json_t *stopped = json_object_get(reply, "stopped");
    if (!json_is_object(stopped)) {
        puts("Nothing was being recorded. A recording also ends at its time limit, and\n"
             "'roomctl rooms' lists what was taught.");
        return;
    }
    const char *room = field_text(stopped, "room");
    say("Recorded %.0f frames of '%s'; skipped %.0f blind and %.0f duplicates.",
        field_number(stopped, "frames"), *room ? room : "(unnamed)", field_number(stopped, "blind"),
        field_number(stopped, "duplicates"));
    puts(*room ? "'roomctl rooms' lists what was taught, and 'roomctl train' learns it."
               : "'roomctl tours' shows how many have poses.");
}

static int run(int argc, char **argv)
{
    struct request_options request = {0};
    double seconds = 0;
    bool stop = false;
    const struct option_spec options[] = {
        {"stop", NULL, "stop recording", .flag = &stop},
        {"seconds", "S", "stop by itself after this long (default 120; with no ROOM, 3600)",
         .number = &seconds, .minimum = MIN_TEACHING_SECONDS, .maximum = MAX_TEACHING_SECONDS},
        REQUEST_OPTION_SPECS(&request),
        {0},
    };
    const struct usage usage = {
        "roomctl teach",
        "[ROOM]",
        "Tells the daemon which room the robot is in, and returns at once. The daemon\n"
        "records frames of it until another room is named, --stop, or the time limit.\n"
        "It skips blind and duplicate frames. Afterwards, run 'roomctl train'.\n"
        "Put a name with spaces in quotes.\n\n"
        "With no ROOM it records an unnamed drive, for 'roomctl train --rooms'.",
        0,
        1,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    if (stop && operands.count)
        return usage_error(usage.command, "give either a ROOM or --stop");
    if (stop)
        return request_and_show(&request, "teach-stop", NULL, show_stop);
    struct error error;
    char room[MAX_ROOM_NAME_BYTES + 1];
    if (operands.count && !room_name_clean(operands.items[0], room, &error))
        return usage_error(usage.command, "%s", error.message);
    json_t *arguments = json_pack("{ss*so*}", "room", operands.count ? room : NULL, "seconds",
                                  seconds > 0 ? json_real(seconds) : NULL);
    return request_and_show(&request, "teach", arguments, show_start);
}

const struct command teach_command = {COMMANDS_TEACHING, "Record the room the robot is in", run};
