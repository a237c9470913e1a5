#include "cli/taught.h"

#include "cli/print.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"

#include <string.h>

int name_columns(const json_t *entries, int least)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry)
        least = MAX(least, text_columns(field_text(entry, "name")));
    return least;
}

static void show_change(const char *verb, const json_t *reply)
{
    if (json_object_get(reply, "frames"))
        printf("%s %.0f frames. The model changes at the next 'roomctl train'.\n", verb,
               field_number(reply, "frames"));
    else
        printf("%s.\n", verb);
}

static void show_renamed(const json_t *reply)
{
    show_change("Renamed", reply);
}

static void show_removed(const json_t *reply)
{
    show_change("Removed", reply);
}

static int change(const struct taught_kind *kind, const struct request_options *request,
                  struct operands operands)
{
    bool renames = operands.count == 3 && !strcmp(operands.items[0], "rename");
    if (!renames && (operands.count != 2 || strcmp(operands.items[0], "remove") != 0))
        return usage_error(kind->command, "expected " TAUGHT_OPERANDS);
    struct error error;
    char name[MAX_ROOM_NAME_BYTES + 1], to[MAX_ROOM_NAME_BYTES + 1], command[32];
    if (!room_name_clean(operands.items[1], name, &error) ||
        (renames && !room_name_clean(operands.items[2], to, &error)))
        return usage_error(kind->command, "%s", error.message);
    snprintf(command, sizeof command, "%s-%s", operands.items[0], kind->noun);
    return request_and_show(request, command,
                            json_pack("{ssss*}", kind->noun, name, "to", renames ? to : NULL),
                            renames ? show_renamed : show_removed);
}

int taught_command(const struct taught_kind *kind, int argc, char **argv)
{
    struct request_options request = {0};
    const struct option_spec options[] = {REQUEST_OPTION_SPECS(&request), {0}};
    const struct usage usage = {kind->command, TAUGHT_OPERANDS, kind->description, 0, 3, options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    if (!operands.count || (operands.count == 1 && !strcmp(operands.items[0], "list")))
        return request_and_show(&request, "taught", NULL, kind->list);
    return change(kind, &request, operands);
}
