/* roomctl stretches: lists, renames, trims and drops the stretches of a taught tour. */
#include "cli/print.h"
#include "cli/taught.h"
#include "core/tour/names.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND_NAME "roomctl stretches"
#define OPERANDS "TOUR [rename N ROOM | trim N | drop N]"
#define UNNAMED "(unnamed)"

static void list(const json_t *reply)
{
    const json_t *stretches = json_object_get(reply, "stretches"), *stretch;
    int columns = widest(stretches, "room", text_columns(UNNAMED));
    printf("Stretch  %-*s  %6s  %6s  %7s\n", columns, "Room", "First", "Last", "Seconds");
    size_t index;
    json_array_foreach (stretches, index, stretch) {
        printf("%7zu  ", index + 1);
        print_padded(*field_text(stretch, "room") ? field_text(stretch, "room") : UNNAMED,
                     -columns);
        printf("  %6.0f  %6.0f  %7.1f\n", field_number(stretch, "first"),
               field_number(stretch, "last"), field_number(stretch, "seconds"));
    }
}

struct part {
    long first, last; /* -1 for the stretch's own */
};

static json_t *frame_json(long frame)
{
    return frame < 0 ? NULL : json_integer(frame);
}

static int change(const struct request_options *request, const char *tour, struct operands operands,
                  struct part part)
{
    const char *verb = operands.items[1];
    bool renames = !strcmp(verb, "rename"), trims = !strcmp(verb, "trim");
    if (operands.count != (renames ? 4 : 3) || !(renames || trims || !strcmp(verb, "drop")))
        return usage_error(COMMAND_NAME, "expected " OPERANDS);
    if (trims && part.first < 0 && part.last < 0)
        return usage_error(COMMAND_NAME, "trim needs --first or --last: the frames to keep");
    char *end, to[MAX_ROOM_NAME_BYTES + 1], command[32];
    long stretch = strtol(operands.items[2], &end, 10);
    if (*end || stretch < 1 || stretch > INT_MAX)
        return usage_error(COMMAND_NAME, "N is a stretch's number, as listed");
    struct error error;
    if (renames && !room_name_clean(operands.items[3], to, &error))
        return usage_error(COMMAND_NAME, "%s", error.message);
    snprintf(command, sizeof command, "%s-stretch", verb);
    json_t *arguments = json_pack("{sssiss*so*so*}", "tour", tour, "stretch", (int)stretch, "to",
                                  renames ? to : NULL, "first", frame_json(part.first), "last",
                                  frame_json(part.last));
    return request_and_show(request, command, arguments, renames ? show_renamed : show_removed);
}

static int run(int argc, char **argv)
{
    struct request_options request = {0};
    struct part part = {-1, -1};
    const struct option_spec options[] = {
        {"first", "FRAME", "where the part begins, if not with the stretch", .integer = &part.first,
         .maximum = INT_MAX},
        {"last", "FRAME", "where it ends, if not with the stretch", .integer = &part.last,
         .maximum = INT_MAX},
        REQUEST_OPTION_SPECS(&request),
        {0},
    };
    const struct usage usage = {
        COMMAND_NAME,
        OPERANDS,
        "Lists a taught tour's stretches: the runs of frames that have one room.\n"
        "'rename' gives stretch N, or a part of it, another room. 'trim' keeps only a\n"
        "part, and 'drop' removes the stretch or a part. 'roomctl undo' takes it back.",
        1,
        4,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    char tour[MAX_ROOM_NAME_BYTES + 1];
    if (!room_name_clean(operands.items[0], tour, &error))
        return usage_error(COMMAND_NAME, "%s", error.message);
    return operands.count > 1
               ? change(&request, tour, operands, part)
               : request_and_show(&request, "stretches", json_pack("{ss}", "tour", tour), list);
}

const struct command stretches_command = {COMMANDS_TEACHING,
                                          "List, rename, trim or drop parts of a tour", run};
