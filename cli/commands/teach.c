/* roomctl teach: has the daemon record labelled frames. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/tour/names.h"

static void show_start(const json_t *reply)
{
    const json_t *teaching = json_object_get(reply, "teaching");
    fputs("Recording '", stdout);
    print_text(stdout, field_text(teaching, "room"));
    printf("' for up to %.0f s. Drive around it, both ways.\n"
           "Name the next room as you enter it, or end with 'roomctl teach --stop'.\n",
           field_number(teaching, "seconds_left"));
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
    printf("Recorded %.0f frames of '", field_number(stopped, "frames"));
    print_text(stdout, field_text(stopped, "room"));
    printf("'; skipped %.0f blind and %.0f duplicates.\n"
           "'roomctl rooms' lists what was taught, and 'roomctl train' learns it.\n",
           field_number(stopped, "blind"), field_number(stopped, "duplicates"));
}

static int run(int argc, char **argv)
{
    struct request_options request = {0};
    double seconds = USUAL_TEACHING_SECONDS;
    bool stop = false;
    const struct option_spec options[] = {
        {"stop", NULL, "stop recording", .flag = &stop},
        {"seconds", "S", "stop by itself after this long (default 120)", .number = &seconds,
         .minimum = MIN_TEACHING_SECONDS, .maximum = MAX_TEACHING_SECONDS},
        REQUEST_OPTION_SPECS(&request),
        {0},
    };
    const struct usage usage = {
        "roomctl teach",
        "[ROOM]",
        "Tells the daemon which room the robot is in, and returns at once. The daemon\n"
        "records frames of it until another room is named, --stop, or the time limit.\n"
        "It skips blind and duplicate frames. Afterwards, run 'roomctl train'.\n"
        "Put a name with spaces in quotes.",
        0,
        1,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    if (stop == (operands.count == 1))
        return usage_error(usage.command, "give either a ROOM or --stop");
    if (stop)
        return request_and_show(&request, "teach-stop", NULL, show_stop);
    struct error error;
    char room[MAX_ROOM_NAME_BYTES + 1];
    if (!room_name_clean(operands.items[0], room, &error))
        return usage_error(usage.command, "%s", error.message);
    return request_and_show(&request, "teach",
                            json_pack("{sssf}", "room", room, "seconds", seconds), show_start);
}

const struct command teach_command = {COMMANDS_TEACHING, "Record the room the robot is in", run};
