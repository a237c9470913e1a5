#include "cli/taught.h"

#include "cli/note.h"
#include "cli/print.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPERANDS "[rename OLD NEW | remove NAME | erase NAME]"

int widest(const json_t *entries, const char *key, int least)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry)
        least = MAX(least, text_columns(field_text(entry, key)));
    return least;
}

static void show_change(const char *verb, const json_t *reply)
{
    const json_t *frames = json_object_get(reply, "frames");
    if (frames && !json_integer_value(frames)) {
        puts("Nothing changed.");
        return;
    }
    if (frames)
        printf("%s %.0f frames. The model changes at the next 'roomctl train'.\n", verb,
               json_number_value(frames));
    else
        printf("%s.\n", verb);
    puts(*field_text(reply, "undo") ? "'roomctl undo' takes this back." : "This cannot be undone.");
}

void show_renamed(const json_t *reply)
{
    show_change(json_is_true(json_object_get(reply, "merged")) ? "Merged" : "Renamed", reply);
}

void show_removed(const json_t *reply)
{
    show_change("Removed", reply);
}

static void show_erased_room(const json_t *reply)
{
    printf("Erased %.0f taught frames, and %.0f keyframes of the place memory.\n",
           field_number(reply, "frames"), field_number(reply, "keyframes"));
    const json_t *models = json_object_get(reply, "still_in"), *path;
    size_t index;
    json_array_foreach (models, index, path)
        say("Its name and features are still in the model %s", json_string_value(path));
    if (json_array_size(models))
        puts("Run 'roomctl train', delete previous.model, and erase the room once more:\n"
             "the running model gives its name to new keyframes.");
    if (field_integer(reply, "unnamed_frames"))
        printf(
            "%.0f frames of unnamed drives may show it too; 'roomctl tours erase' deletes those.\n",
            field_number(reply, "unnamed_frames"));
    puts("Backups, copies of a model, what a restore replaced and roomd's log are left as they "
         "are.");
}

/* Asks only at a terminal. False if the user says no. */
static bool confirm_merge(const struct request_options *request, const char *room, const char *to)
{
    if (request->json || !isatty(STDIN_FILENO) || room_names_match(room, to))
        return true;
    json_t *taught = control_ask(&request->address, "taught", NULL, &(struct error){0});
    const json_t *entry;
    size_t index;
    int existing = 0;
    json_array_foreach (json_object_get(taught, "rooms"), index, entry)
        existing += room_names_match(field_text(entry, "name"), room) ||
                    room_names_match(field_text(entry, "name"), to);
    json_decref(taught);
    if (existing < 2)
        return true;
    note("a room is already called '%s'", to);
    fputs("Merge the two? [y/N] ", stderr);
    fflush(stderr);
    char answer[16];
    return fgets(answer, sizeof answer, stdin) && rpmatch(answer) == 1;
}

static int change(const struct taught_kind *kind, const struct request_options *request,
                  struct operands operands)
{
    const char *verb = operands.items[0];
    bool renames = !strcmp(verb, "rename"), erases = !strcmp(verb, "erase");
    bool is_room = !strcmp(kind->noun, "room");
    if (operands.count != (renames ? 3 : 2) || !(renames || erases || !strcmp(verb, "remove")))
        return usage_error(kind->command, "expected " OPERANDS);
    struct error error;
    char name[MAX_ROOM_NAME_BYTES + 1], to[MAX_ROOM_NAME_BYTES + 1], command[32];
    if (!room_name_clean(operands.items[1], name, &error) ||
        (renames && !room_name_clean(operands.items[2], to, &error)))
        return usage_error(kind->command, "%s", error.message);
    if (renames && is_room && !confirm_merge(request, name, to))
        return command_failed(&(struct error){"not merged"});
    snprintf(command, sizeof command, "%s-%s", verb, kind->noun);
    return request_and_show(request, command,
                            json_pack("{ssss*}", kind->noun, name, "to", renames ? to : NULL),
                            renames             ? show_renamed
                            : erases && is_room ? show_erased_room
                                                : show_removed);
}

int taught_command(const struct taught_kind *kind, int argc, char **argv)
{
    struct request_options request = {0};
    const struct option_spec options[] = {REQUEST_OPTION_SPECS(&request), {0}};
    const struct usage usage = {kind->command, OPERANDS, kind->description, 0, 3, options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    if (!operands.count || (operands.count == 1 && !strcmp(operands.items[0], "list")))
        return request_and_show(&request, "taught", NULL, kind->list);
    return change(kind, &request, operands);
}
